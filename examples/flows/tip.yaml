# glass run examples/flows/tip.yaml --var bill=50 --var each=55.00
version: 1
name: A tip is added to the bill
vars:
  bill: 80
  each: 88.00
launch:
  run: [/usr/bin/python3, ../tip_calculator.py]
steps:
  - fill: textbox [label="Bill"]
    text: ${bill}
  - fill: spinbutton [label="Tip %"]
    text: 10
  - click: button "Calculate"
  - expect: text "Each pays ${each}"
  - expect: {log: tip=10.0%}
