# Every form that version 1 has. It has to stay readable as it is.
version: 1
name: Forms
vars:
  user: Åsa
  greeting: Hello, ${user}
timeout_ms: 900
launch:
  run: app --name ${user}
  env: {Mixed_Case: 007}
  a11y: yes
steps:
  - click: &save button "Save"
  - click: [120, 40]
  - click: {target: *save, count: 2}
  - fill: {target: '#3', text: 007}
  - fill: [textbox, 1.10]
  - fill: textbox [label="${user}"]
    text: no
  - type: 0x10
  - type: null
  - key: ctrl+s
  - check: checkbox
  - menu: File > Open
  - wait: [dialog, disappears]
  - screenshot: out/end.png
  - restart
  - expect: text "${greeting}"
  - expect: {target: *save, enabled: false, timeout_ms: 5}
  - expect: {log: saved, stream: stdout}
  - expect: {screenshot: end}
  - expect: {exit: 3}
