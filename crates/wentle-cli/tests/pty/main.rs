//! The interactive suite. A scenario types at a shell and looks at the screen, and runs twice: through the
//! library's `Terminal`, and through the real binary under a PTY of the operating system.
//!
//! Nothing here sleeps. Each step waits for output that proves the step before has taken effect.

/// Defines tests that get a [`Console`](console::Console) at its first prompt, by each route.
macro_rules! scenarios {
    ($($(#[$doc:meta])* fn $name:ident($console:ident) $body:block)*) => {$(
        $(#[$doc])*
        fn $name($console: &mut $crate::console::Console) $body

        mod $name {
            use $crate::console::Console;
            use $crate::route::Route;

            #[test]
            fn library() {
                insta::allow_duplicates!(super::$name(&mut Console::at_prompt(Route::Library)));
            }

            #[test]
            fn binary() {
                insta::allow_duplicates!(super::$name(&mut Console::at_prompt(Route::Binary)));
            }
        }
    )*};
}

mod bridge;
mod commands;
mod console;
mod discipline;
mod editors;
mod history;
mod jobs;
mod pager;
mod programs;
mod prompt;
mod python;
mod route;
