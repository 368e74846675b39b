use glass::{Delivered, ErrorCode, Launch, Result};

use crate::support::{logged, refused};

#[test]
fn refused_text_is_not_typed_in_part() -> Result<()> {
    let app = Launch::new("zenity").arg("--entry").start().run()?;
    let error = refused(app.type_text("wrong\0").run(), ErrorCode::InvalidInput);
    assert_eq!(error.delivered(), Some(Delivered::None));
    app.type_text("Ærø 東京\n").run()?;
    assert_eq!(logged(&app, "Ærø"), "Ærø 東京");
    Ok(())
}
