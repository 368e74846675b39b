use super::*;

const LIMIT: usize = 64 << 20;

/// Has xclip own the clipboard, and returns once it does.
async fn copy(desk: &Desk, target: &str, bytes: &[u8]) -> App {
    let clipboard = desk.display.clipboard.as_ref().unwrap();
    clipboard.set_text("ours".into()).await.unwrap();
    std::fs::write(desk.scope.dir().join("copy"), bytes).unwrap();
    let owner = desk.run(&["xclip", "-quiet", "-selection", "clipboard", "-t", target, "copy"]);
    let replaced =
        async { while clipboard.text(4).await.is_ok_and(|it| it.as_deref() == Some("ours")) {} };
    bounded("xclip", replaced).await;
    owner
}

#[tokio::test]
async fn text_of_any_size_goes_both_ways() {
    let desk = Desk::private().await;
    let clipboard = desk.display.clipboard.as_ref().unwrap();
    for text in ["Åsa 中\n".to_owned(), "é中😀 abcdef".repeat(LIMIT / 16)] {
        clipboard.set_text(text.clone()).await.unwrap();
        assert!(desk.output(&["xclip", "-o", "-selection", "clipboard"]).await == text.as_bytes());
        let _owner = copy(&desk, "UTF8_STRING", text.as_bytes()).await;
        assert!(bounded("the text", clipboard.text(LIMIT)).await.unwrap().unwrap() == text);
        let too_much = clipboard.text(text.len() - 1).await.unwrap_err();
        assert_eq!(too_much.code(), ErrorCode::InvalidInput);
    }
}

#[tokio::test]
async fn latin1_goes_both_ways() {
    let desk = Desk::private().await;
    let clipboard = desk.display.clipboard.as_ref().unwrap();
    clipboard.set_text("Å中".into()).await.unwrap();
    let pasted = desk.output(&["xclip", "-o", "-selection", "clipboard", "-t", "STRING"]).await;
    assert_eq!(pasted, b"\xc5?");
    let _owner = copy(&desk, "STRING", b"\xc5sa").await;
    assert_eq!(clipboard.text(LIMIT).await.unwrap().unwrap(), "Åsa");
}

#[tokio::test]
async fn no_owner_no_text_and_a_hung_owner_differ() {
    let desk = Desk::private().await;
    let clipboard = desk.display.clipboard.as_ref().unwrap();
    assert_eq!(clipboard.text(LIMIT).await.unwrap(), None);
    let owner = copy(&desk, "image/png", b"\x89PNG").await;
    assert_eq!(clipboard.text(LIMIT).await.unwrap_err().code(), ErrorCode::Unsupported);

    let _frozen = Frozen::new(owner.pid).await;
    let mut waiting = Box::pin(clipboard.text(LIMIT));
    assert!(hangs(&mut waiting).await);
    drop(owner);
    assert_eq!(bounded("the read", waiting).await.unwrap(), None);
}
