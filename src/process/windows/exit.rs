//! Exit codes, and the exceptions that show as such.

use windows::Win32::Foundation;

use crate::Exit;

/// The exit code of a process that glass has ended. Windows gives the same to those that it ends.
pub(super) const KILLED_CODE: u32 = Foundation::DBG_TERMINATE_PROCESS.0.cast_unsigned();
pub(in crate::process) const KILLED: Exit = Exit::Signal("DBG_TERMINATE_PROCESS");

/// The exception codes of Microsoft's C++ compiler and of .NET. An uncaught exception ends the
/// process with its code.
const CPP_EXCEPTION: u32 = 0xE06D_7363;
const CLR_EXCEPTION: u32 = 0xE043_4352;

impl Exit {
    /// Decodes the exit code of another process, signed or not.
    pub(crate) fn of_raw_status(status: i64) -> Self {
        macro_rules! by_name {
            ($code:expr; $($status:ident)*) => {
                match Foundation::NTSTATUS($code) {
                    $(Foundation::$status => Self::Signal(stringify!($status)),)*
                    other => Self::Code(other.0),
                }
            };
        }
        match status as u32 {
            CPP_EXCEPTION => Self::Signal("CPP_EXCEPTION"),
            CLR_EXCEPTION => Self::Signal("CLR_EXCEPTION"),
            code => by_name!(code.cast_signed();
                DBG_TERMINATE_PROCESS STATUS_ACCESS_VIOLATION STATUS_ARRAY_BOUNDS_EXCEEDED
                STATUS_ASSERTION_FAILURE STATUS_BREAKPOINT STATUS_CONTROL_C_EXIT
                STATUS_DATATYPE_MISALIGNMENT STATUS_DLL_INIT_FAILED STATUS_DLL_NOT_FOUND
                STATUS_ENTRYPOINT_NOT_FOUND STATUS_FAIL_FAST_EXCEPTION STATUS_FATAL_APP_EXIT
                STATUS_FATAL_USER_CALLBACK_EXCEPTION STATUS_FLOAT_DIVIDE_BY_ZERO
                STATUS_FLOAT_INVALID_OPERATION STATUS_FLOAT_OVERFLOW STATUS_GUARD_PAGE_VIOLATION
                STATUS_HEAP_CORRUPTION STATUS_ILLEGAL_INSTRUCTION STATUS_IN_PAGE_ERROR
                STATUS_INTEGER_DIVIDE_BY_ZERO STATUS_INTEGER_OVERFLOW STATUS_INVALID_CRUNTIME_PARAMETER
                STATUS_INVALID_HANDLE STATUS_INVALID_IMAGE_FORMAT STATUS_NO_MEMORY
                STATUS_NONCONTINUABLE_EXCEPTION STATUS_ORDINAL_NOT_FOUND STATUS_PRIVILEGED_INSTRUCTION
                STATUS_STACK_BUFFER_OVERRUN STATUS_STACK_OVERFLOW STATUS_STOWED_EXCEPTION
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exception_has_its_name_whether_its_code_is_signed_or_not() {
        for status in [0xC000_0005, -1_073_741_819] {
            assert_eq!(Exit::of_raw_status(status), Exit::Signal("STATUS_ACCESS_VIOLATION"));
        }
        assert_eq!(Exit::of_raw_status(KILLED_CODE.into()), KILLED);
        assert_eq!(Exit::of_raw_status(0xFFFF_FFFF), Exit::Code(-1));
    }
}
