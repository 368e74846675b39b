//! The build → see → interact → debug loop on a real app: finds the bug that is planted in
//! `tip_calculator.py` from text alone, mends a copy of the source, and shows it fixed.
//!
//! Usage: `demo [FOLDER]`. The copy and the screenshot go to the folder.

use std::error::Error;
use std::fs;
use std::path::PathBuf;

use glass::{Launch, Observe, Role, Session};

const SOURCE: &str = include_str!("tip_calculator.py");
const BUG: &str = "bill / people + tip";
const FIX: &str = "(bill + tip) / people";
/// A bill of 100 with a 20% tip, shared by 4.
const RIGHT_ANSWER: &str = "Each pays 30.00";

fn main() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args_os().nth(1).map_or("target/demo".into(), PathBuf::from);
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("app.py"), SOURCE)?;

    step("Build and launch, on a private display");
    let app = Launch::new("/usr/bin/python3")
        .arg("app.pyc")
        .build(r#"/usr/bin/python3 -c 'import py_compile as c; c.compile("app.py", "app.pyc", doraise=True)'"#)
        .cwd(&folder)
        .start()
        .run()?;

    step("See");
    println!("{}", app.a11y_snapshot().run()?);

    step("Interact: a bill of 100, a tip of 20%, 4 people");
    let answer = calculate(&app)?;
    if answer == RIGHT_ANSWER {
        return Err("the planted bug did not show".into());
    }

    step(&format!("Debug: it says {answer:?}, and should say {RIGHT_ANSWER:?}"));
    println!(
        "The log shows that the inputs arrived, so the formula is at fault:\n- {BUG}\n+ {FIX}"
    );
    fs::write(folder.join("app.py"), SOURCE.replace(BUG, FIX))?;

    step("Rebuild, relaunch and try again");
    app.restart().run()?;
    let answer = calculate(&app)?;
    if answer != RIGHT_ANSWER {
        return Err(format!("after the fix it says {answer:?}").into());
    }

    let picture = folder.join("fixed.png");
    app.wait_stable().run()?;
    app.screenshot().run()?.save(&picture)?;
    step(&format!("Fixed. A screenshot is in {}", picture.display()));
    Ok(app.close().run()?)
}

fn calculate(app: &Session) -> glass::Result<String> {
    for (label, value) in [("Bill", "100"), ("Tip %", "20"), ("People", "4")] {
        app.get_by_label(label).fill(value).run()?;
    }
    let click = app.get_by_role(Role::Button, "Calculate").click();
    println!("{}", click.observe(Observe::Changes).run()?.changes.unwrap_or_default());
    app.locator(r#"text ~"Each pays""#).text().run()
}

fn step(what: &str) {
    println!("\n▸ {what}");
}
