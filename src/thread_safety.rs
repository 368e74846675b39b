//! A shortcut for the compiler's proof that a type can be shared between threads.

/// States that a struct is `Send` and `Sync`, and checks that of each of its fields.
///
/// rustc would find that out itself, but does so anew for every method of an async trait, through
/// all that the struct holds. For the few large types that most futures borrow, that is a good part
/// of the time to compile.
macro_rules! send_and_sync {
    ($name:ident $(<$life:lifetime>)? { $($field:ident),* $(,)? }) => {
        const _: fn(&$name$(<$life>)?) = |$name { $($field),* }| {
            fn check(_: &(impl Send + Sync)) {}
            $(check($field);)*
        };
        // SAFETY: the pattern above names every field, and compiles only if each is `Send`.
        unsafe impl Send for $name$(<$life>)? {}
        // SAFETY: the same holds for `Sync`.
        unsafe impl Sync for $name$(<$life>)? {}
    };
}
pub(crate) use send_and_sync;
