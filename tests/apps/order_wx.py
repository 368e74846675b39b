"""The order form in wxWidgets, which prints what happens to it."""

import wx


def say(*words):
    print(*words, flush=True)


def on(widget, event, then):
    widget.Bind(event, lambda _: then(widget))
    return widget


def row(*children):
    sizer = wx.BoxSizer()
    sizer.AddMany(children)
    return sizer


def button(parent, label, then=lambda: None):
    def pressed(_):
        say(f"pressed {label};")
        then()

    return on(wx.Button(parent, label=label), wx.EVT_BUTTON, pressed)


def entry(name, **options):
    field = wx.TextCtrl(panel, **options)
    return on(field, wx.EVT_TEXT, lambda it: say(f"{name}='{it.Value}';"))


def item(menu, label, said=None):
    frame.Bind(wx.EVT_MENU, lambda _: say(said or f"chose {label};"), menu.Append(-1, label))


def ask():
    with wx.Dialog(frame, title="Question") as dialog:
        button(dialog, "Close Question", lambda: dialog.EndModal(wx.ID_OK))
        dialog.ShowModal()


app = wx.App()
frame = wx.Frame(None, title="Controls", size=(560, 640))
file, export = wx.Menu(), wx.Menu()
item(file, "Open")
item(export, "As PDF")
item(export, "As Text")
file.AppendSubMenu(export, "&Export")
item(file, "Chord\tCtrl+Shift+K", "chord;")
frame.MenuBar = wx.MenuBar()
frame.MenuBar.Append(file, "&File")

panel = wx.Panel(frame)
fruit = wx.Choice(panel, choices=["Apple", "Apricot", "Banana", "Cherry"])
fruit.Selection = 0
amount = wx.SpinCtrl(panel, min=1, max=50, initial=1)
fields = {
    "Title": entry("title", value="draft"),
    "Secret": entry("secret", style=wx.TE_PASSWORD),
    "Amount": on(amount, wx.EVT_SPINCTRL, lambda it: say(f"amount={it.Value};")),
    "Volume": on(wx.Slider(panel), wx.EVT_SLIDER, lambda it: say(f"volume={it.Value};")),
    "Fruit": on(fruit, wx.EVT_CHOICE, lambda it: say(f"fruit={it.StringSelection};")),
}
grid = wx.FlexGridSizer(2, 4, 8)
grid.AddGrowableCol(1)
for label, field in fields.items():
    grid.Add(wx.StaticText(panel, label=label), flag=wx.ALIGN_CENTER_VERTICAL)
    grid.Add(field, flag=wx.EXPAND)
toggles = row(
    on(wx.CheckBox(panel, label="Wrap"), wx.EVT_CHECKBOX, lambda it: say(f"wrap={it.Value};")),
    wx.RadioButton(panel, label="Small", style=wx.RB_GROUP),
    on(wx.RadioButton(panel, label="Large"), wx.EVT_RADIOBUTTON, lambda _: say("large=True;")),
)
status = wx.StaticText(panel, label="Waiting")
send = button(panel, "Send", lambda: status.SetLabel("Sent"))
send.Disable()
swatch = wx.Button(panel, label="Swatch", style=wx.BORDER_NONE)
swatch.BackgroundColour = "#f0f"
swatch.Bind(wx.EVT_LEFT_DOWN, lambda event: say(f"swatch ctrl={int(event.ControlDown())};"))
prepare = button(panel, "Prepare", lambda: wx.CallLater(300, send.Enable))
tabs = wx.Notebook(panel)
for name in ("General", "Advanced"):
    tabs.AddPage(button(tabs, f"Reset {name}"), name)
on(tabs, wx.EVT_NOTEBOOK_PAGE_CHANGED, lambda it: say(f"tab={it.Selection};"))
records = wx.ListBox(panel, choices=[f"Record {index}" for index in range(300)], size=(-1, 150))
on(records, wx.EVT_LISTBOX, lambda it: say(f"selected {it.StringSelection};"))

panel.Sizer = wx.BoxSizer(wx.VERTICAL)
buttons = row(prepare, send, button(panel, "Ask", ask), swatch, status)
panel.Sizer.AddMany((part, 0, wx.EXPAND) for part in (grid, toggles, buttons, tabs, records))
frame.Show()
app.MainLoop()
