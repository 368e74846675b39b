// The order form in Qt Quick Controls, which logs what happens to it.
import QtQuick
import QtQuick.Controls
import QtQuick.Layouts

ApplicationWindow {
    title: "Controls"; visible: true; width: 560; height: 660

    function say(text) { console.log(text + ";") }
    component Pressed: Button { onClicked: console.log("pressed " + text + ";") }
    component Chosen: MenuItem { onTriggered: console.log("chose " + text + ";") }

    menuBar: MenuBar {
        Menu {
            title: "&File"
            Chosen { text: "Open" }
            Menu { title: "Export"; Chosen { text: "As PDF" } Chosen { text: "As Text" } }
        }
    }
    Shortcut { sequence: "Ctrl+Shift+K"; onActivated: say("chord") }
    Timer { id: preparing; interval: 300; onTriggered: { send.enabled = true; say("prepared") } }
    Dialog {
        id: question; title: "Question"; modal: true; anchors.centerIn: parent
        Pressed { text: "Close Question"; onClicked: question.close() }
    }
    Menu { id: context; Chosen { text: "Inspect" } }

    ColumnLayout {
        anchors.fill: parent
        GridLayout {
            columns: 2
            Label { text: "Title" }
            TextField { text: "draft"; onTextChanged: say(`title='${text}'`) }
            Label { text: "Secret" }
            TextField { echoMode: TextInput.Password; onTextChanged: say(`secret='${text}'`) }
            Label { text: "Amount" }
            SpinBox { from: 1; to: 50; value: 1; editable: true; onValueModified: say(`amount=${value}`) }
            Label { text: "Volume" }
            Slider { to: 100; stepSize: 1; onMoved: say(`volume=${Math.round(value)}`) }
            Label { text: "Fruit" }
            ComboBox {
                model: ["Apple", "Apricot", "Banana", "Cherry"]
                onActivated: say(`fruit=${currentText}`)
            }
        }
        RowLayout {
            CheckBox { text: "Wrap"; onToggled: say(`wrap=${checked ? "True" : "False"}`) }
            RadioButton { text: "Small"; checked: true }
            RadioButton { text: "Large"; onToggled: say("large=True") }
        }
        RowLayout {
            Pressed { text: "Prepare"; onClicked: preparing.start() }
            Pressed { id: send; text: "Send"; enabled: false; onClicked: status.text = "Sent" }
            Pressed { text: "Ask"; onClicked: question.open() }
            Rectangle {
                color: "#f0f"; implicitWidth: 90; implicitHeight: 30
                Accessible.role: Accessible.Button; Accessible.name: "Swatch"
                MouseArea {
                    anchors.fill: parent
                    onClicked: (mouse) => say(`swatch ctrl=${mouse.modifiers & Qt.ControlModifier ? 1 : 0}`)
                }
            }
            Label {
                id: status; text: "Waiting"
                TapHandler { acceptedButtons: Qt.RightButton; onTapped: context.popup() }
            }
        }
        TabBar {
            id: tabs; Layout.fillWidth: true; onCurrentIndexChanged: say(`tab=${currentIndex}`)
            TabButton { text: "General" }
            TabButton { text: "Advanced" }
        }
        StackLayout {
            currentIndex: tabs.currentIndex; Layout.fillHeight: false
            Pressed { text: "Reset General" }
            Pressed { text: "Reset Advanced" }
        }
        ListView {
            id: records; Layout.fillWidth: true; Layout.fillHeight: true
            clip: true; model: 300; currentIndex: -1
            ScrollBar.vertical: ScrollBar {}
            delegate: ItemDelegate {
                width: records.width; text: `Record ${index}`; highlighted: ListView.isCurrentItem
                Accessible.selected: highlighted
                onClicked: { records.currentIndex = index; say(`selected ${text}`) }
            }
        }
        Pressed { text: "Footer"; Layout.fillWidth: true }
    }
}
