#!/bin/sh
# Drives the tip calculator with the `glass` command, and leaves tip.png in the current folder.
set -eu

glass start -s tip -- /usr/bin/python3 "$(dirname "$0")/../tip_calculator.py"
trap 'glass stop -s tip' EXIT

glass snapshot -s tip
glass fill -s tip 'textbox [label="Bill"]' 80
glass fill -s tip 'spinbutton [label="Tip %"]' 10
glass click -s tip 'button "Calculate"'

# A wait that does not match exits with 1, which ends the script.
glass wait -s tip 'text "Each pays 88.00"'
glass wait-for-log -s tip 'bill=80.0 tip=10.0%'
glass screenshot -s tip tip.png
echo "The total is right."
