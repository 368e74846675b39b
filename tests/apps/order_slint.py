"""Shows order.slint."""

import slint

window = slint.load_file("order.slint").Order()
window.Log.say = lambda text: print(f"{text};", flush=True)
window.records = slint.ListModel([{"text": f"Record {index}"} for index in range(300)])
window.run()
