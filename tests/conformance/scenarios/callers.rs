//! Async and blocking callers, several sessions, and cancellation.

use std::time::Duration;

use glass::{ErrorCode, Modifier, Result, Until};

use crate::fixture::{App, Fixture};
use crate::support::{TIMEOUT, events, log, logged, refused};

pub fn a_session_serves_every_kind_of_caller_and_outlives_its_runtime(
    fixture: &Fixture,
) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let app = runtime.block_on(async {
        let app = fixture.launch(App::Board).start().await?;
        app.key("a").await?;
        app.key("b").run()?;
        Result::<_>::Ok(app)
    })?;
    drop(runtime);
    std::thread::scope(|threads| threads.spawn(|| app.key("c").run()).join().unwrap())?;
    logged(&app, "key c");
    assert_eq!(app.logs().contains("key").run()?.to_string(), "key a\nkey b\nkey c\n");

    let error = refused(app.click(-1, 0).run(), ErrorCode::InvalidInput);
    assert!(format!("{error:?}").contains(&format!("at {}:{}", file!(), line!() - 1)), "{error}");
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
pub async fn sessions_run_side_by_side_and_share_nothing(fixture: &Fixture) -> Result<()> {
    let drive = async |letter: &str| {
        let app = fixture.launch(App::Board).start().await?;
        app.clipboard_set(letter).await?;
        app.type_text(letter.repeat(30) + "\n").await?;
        Result::<_>::Ok(app)
    };
    let (a, b, c) = tokio::try_join!(drive("a"), drive("b"), drive("c"))?;
    a.close().await?;
    for (app, letter) in [(b, "b"), (c, "c")] {
        logged(&app, "key Return");
        let expected = format!("key {letter}\n").repeat(30) + "key Return\n";
        assert_eq!(app.logs().contains("key").await?.to_string(), expected);
        assert_eq!(app.clipboard_get().await?.as_deref(), Some(letter));
    }
    Ok(())
}

pub fn cancelled_input_leaves_nothing_held(fixture: &Fixture) -> Result<()> {
    let app = fixture.launch(App::Board).start().run()?;
    let drag = app.drag((10, 10), (390, 290)).duration(Duration::from_secs(60));
    let drag = drag.modifiers([Modifier::Shift]).into_future();
    logged(&app, "drag at");
    drop(drag);
    logged(&app, "release 1");
    assert_eq!(events(&app, || app.key("a").run()).last().unwrap(), "key a");

    let chords = app.key("{ctrl+alt+x 50000}").into_future();
    logged(&app, "key x ctrl alt");
    drop(chords);
    assert_eq!(events(&app, || app.key("b").run()).last().unwrap(), "key b");
    assert!(log(&app).lines().count() < 50_000);
    Ok(())
}

pub fn input_from_two_calls_is_not_mixed(fixture: &Fixture) -> Result<()> {
    let app = fixture.launch(App::Board).start().run()?;
    let mut keys = events(&app, || {
        std::thread::scope(|threads| {
            let other = threads.spawn(|| app.type_text("a".repeat(300)).timeout(TIMEOUT * 4).run());
            app.type_text("b".repeat(300)).timeout(TIMEOUT * 4).run().and(other.join().unwrap())
        })
    });
    assert_eq!(keys.len(), 600);
    keys.dedup();
    assert_eq!(keys.len(), 2);
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
pub async fn waits_block_no_other_call_and_end_with_the_session(fixture: &Fixture) -> Result<()> {
    let app = fixture.launch(App::Board).start().await?;
    app.baseline_save("blank").await?;
    let hour = Duration::from_secs(3600);
    let waits = || {
        (
            app.wait_for_log("never").optional().timeout(hour).into_future(),
            app.wait_for_region(Until::Changes).timeout(hour).into_future(),
            app.wait_stable().quiet(hour).into_future(),
        )
    };
    drop(waits());
    let (line, region, stable) = waits();
    let key = app.wait_for_log("key a").cursor(0).timeout(TIMEOUT).into_future();
    app.key("a").await?;
    assert!(key.await?.matched);

    app.close().await?;
    assert!(!line.await?.matched);
    for error in [region.await.map(drop), stable.await.map(drop)].map(Result::unwrap_err) {
        assert!(matches!(error.code(), ErrorCode::AppExited | ErrorCode::NoSession), "{error}");
    }
    Ok(())
}
