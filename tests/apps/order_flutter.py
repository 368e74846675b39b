"""The order form in Flutter, by way of Flet, which prints what happens to it."""

import flet as ft


def say(*words):
    print(*words, flush=True)


def button(label, then=lambda: None, **options):
    return ft.Button(label, on_click=lambda: (say(f"pressed {label};"), then()), **options)


def entry(label, **options):
    def changed(event):
        say(f"{label.lower()}='{event.control.value}';")

    return ft.TextField(label=label, on_change=changed, **options)


def main(page):
    def sent():
        status.value = "Sent"

    def prepared():
        send.disabled = False

    page.title = "Controls"
    status = ft.Text("Waiting")
    send = button("Send", sent, disabled=True)
    question = ft.AlertDialog(
        modal=True, title="Question", actions=[button("Close Question", page.pop_dialog)]
    )
    page.add(
        entry("Title", value="draft"),
        entry("Secret", password=True),
        ft.Checkbox("Wrap", on_change=lambda event: say(f"wrap={event.control.value};")),
        ft.Row([button("Prepare", prepared), send, status]),
        button("Ask", lambda: page.show_dialog(question)),
    )


ft.run(main)
