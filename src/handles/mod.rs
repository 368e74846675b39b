//! The handles that a user calls: [`Session`], [`Locator`], [`Expect`], [`Web`] and [`Call`].
//!
//! They are thin. A method builds an operation and wraps it in a `Call`, whose option setters
//! stand beside that method. The methods of `Session` are spread over these files by topic.

/// Gives the calls of one or more operations a builder method.
macro_rules! option_setters {
    ($($op:ty),+ => $setters:tt) => { $(option_setters!(@each $op $setters);)+ };
    (@each $op:ty { $($(#[$doc:meta])* fn $name:ident($it:ident $(, $arg:ident: $type:ty)*) $body:block)+ }) => {
        impl<T: Send + 'static> $crate::Call<T, $op> {
            $($(#[$doc])* pub fn $name(self $(, $arg: $type)*) -> Self {
                self.with(|$it| $body)
            })+
        }
    };
}

mod by_name;
mod call;
#[cfg(test)]
mod catalog_snapshot;
mod clipboard;
mod elements;
mod expect;
mod handlers;
mod input;
mod launch;
mod locator;
mod logs;
mod pixels;
mod record;
mod route;
mod session;
mod text_match;
mod web;
mod windows;

pub use self::call::{Call, Pending};
pub use self::expect::Expect;
pub use self::launch::{Launch, desktop_windows};
pub use self::locator::Locator;
pub use self::route::Route;
pub use self::session::Session;
pub use self::text_match::TextMatch;
pub use self::web::{Consent, Storage, Web};
