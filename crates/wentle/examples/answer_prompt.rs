//! An agent's loop: look at what is new, and answer when the command asks.

use std::time::Duration;

use wentle::{Runtime, Size, State};

#[tokio::main(flavor = "current_thread")]
async fn main() -> wentle::Result<()> {
    let sandbox = Runtime::new()?.sandbox().build()?;
    let script = r#"read -p 'Deploy? [y/N] ' answer; [[ $answer == y ]] && echo deployed"#;
    let command = sandbox.script(script).pty(Size::default()).spawn_logged()?;
    let status = loop {
        let window = command.next_window(Duration::from_secs(10)).await;
        print!("{}", wentle::excerpt(&window.output, 4000));
        match window.state {
            State::WaitingForInput => command.send("y\n").await?,
            State::Exited(status) => break status,
            _ => {}
        }
    };
    assert!(status.success());
    Ok(())
}
