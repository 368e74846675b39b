# Every form that version 1 has. It has to stay readable as it is.  
Version: "1"  
name: Forms  
vars:  
  user: Åsa  
  greeting: Hello, ${user}  
Timeout-MS: "900"  
Launch:  
  run: app --name ${user}  
  env: {Mixed_Case: 007}  
  a11y: yes  
STEPS:  
  - Click: &save button "Save"  
  - Click: [120, 40]  
  - Click: {target: *save, Count: '2'}  
  - fill: {target: '#3', text: 007}  
  - fill: [textbox, 1.10]  
  - fill: textbox [label="${user}"]  
    text: no  
  - type: 0x10  
  - type: null  
  - key:	ctrl+s  
  - check: checkbox  
  - menu: File > Open  
  - wait: [dialog, disappears]  
  - screenshot: out/end.png  
  - Restart:  
  - expect: text "${greeting}"  
  - expect: {target: *save, Enabled: FALSE, timeoutMs: 5}  
  - expect: {log: saved, stream: stdout}  
  - expect: {screenshot: end}  
  - expect: {exit: 3}  
