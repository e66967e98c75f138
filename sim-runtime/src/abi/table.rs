//! The list of C functions, for a process that loads a program but cannot export symbols to it.
//!
//! The program links with a small library of forwarders, and the process fills in the table that they jump through.

use std::ffi::{c_char, c_void};

use super::pointer::{Bytes, In, Nullable, Out, Text};
use crate::Address;

/// The name of the array of pointers in [`forwarder_source`], which must be filled from [`function_table`].
pub const TABLE_SYMBOL: &str = "aicsimFunctions";

/// A type that C passes the same way as the one that `NAME` spells.
trait CType {
    const NAME: &str;
}

macro_rules! c_types {
    ($($name:literal: $($rust:ty $(where $parameter:ident)?),*;)*) => {
        $($(impl<$($parameter)?> CType for $rust { const NAME: &str = $name; })*)*
    };
}

c_types! {
    "void": ();
    "float": f32;
    "int": i32;
    "unsigned": u32;
    "unsigned short": u16;
    "unsigned long": usize, u64;
    "void*": Address, Bytes, Text, *const c_char, In<T> where T, Out<T> where T, Nullable<T> where T;
}

struct Export {
    name: &'static str,
    address: *const c_void,
    result: &'static str,
    parameters: Vec<&'static str>,
}

trait CFunction {
    fn export(self, name: &'static str) -> Export;
}

/// Implements [`CFunction`] for each number of parameters up to the one given.
macro_rules! c_functions {
    ($($first:ident $($rest:ident)*)?) => {
        impl<R: CType $(, $first: CType $(, $rest: CType)*)?> CFunction for extern "C" fn($($first $(, $rest)*)?) -> R {
            fn export(self, name: &'static str) -> Export {
                let parameters = vec![$($first::NAME $(, $rest::NAME)*)?];
                Export { name, address: self as *const c_void, result: R::NAME, parameters }
            }
        }
        $(c_functions!($($rest)*);)?
    };
}

c_functions!(A B C D E F G H);

macro_rules! exports {
    ($($module:ident { $($name:ident($($parameter:ty),*),)* })*) => {
        fn exports() -> Vec<Export> {
            vec![$($((super::$module::$name as extern "C" fn($($parameter),*) -> _).export(stringify!($name)),)*)*]
        }
    };
}

exports! {
    device {
        aclInit(_), aclFinalize(), aclGetRecentErrMsg(), aclrtGetLastError(_), aclrtPeekAtLastError(_),
        aclrtSetDevice(_), aclrtResetDevice(_), aclrtResetDeviceForce(_), aclrtGetDevice(_), aclrtGetDeviceCount(_),
        aclrtGetRunMode(_), aclrtGetSocName(), aclrtGetDeviceInfo(_, _, _), aclrtSynchronizeDevice(),
        aclrtCreateContext(_, _), aclrtDestroyContext(_), aclrtSetCurrentContext(_), aclrtGetCurrentContext(_),
        aclFloat16ToFloat(_), aclFloatToFloat16(_), aclDataTypeSize(_),
    }
    stream {
        aclrtCreateStream(_), aclrtCreateStreamWithConfig(_, _, _), aclrtCtxGetCurrentDefaultStream(_),
        aclrtDestroyStream(_), aclrtSynchronizeStream(_), aclrtSynchronizeStreamWithTimeout(_, _),
        aclrtStreamQuery(_, _), aclrtStreamWaitEvent(_, _), aclrtCreateEvent(_), aclrtCreateEventWithFlag(_, _),
        aclrtCreateEventExWithFlag(_, _), aclrtDestroyEvent(_), aclrtRecordEvent(_, _), aclrtResetEvent(_, _),
        aclrtSynchronizeEvent(_), aclrtQueryEventStatus(_, _), aclrtEventElapsedTime(_, _, _),
        aclrtEventGetTimestamp(_, _),
    }
    memory {
        aclrtMalloc(_, _, _), aclrtMallocAlign32(_, _, _), aclrtFree(_), aclrtMallocHost(_, _), aclrtFreeHost(_),
        aclrtGetMemInfo(_, _, _), aclrtMemcpy(_, _, _, _, _), aclrtMemcpyAsync(_, _, _, _, _, _),
        aclrtMemcpy2d(_, _, _, _, _, _, _), aclrtMemcpy2dAsync(_, _, _, _, _, _, _, _), aclrtMemset(_, _, _, _),
        aclrtMemsetAsync(_, _, _, _, _),
    }
    capture {
        aclmdlRICaptureBegin(_, _), aclmdlRICaptureEnd(_, _), aclmdlRICaptureGetInfo(_, _, _),
        aclmdlRICaptureThreadExchangeMode(_), aclmdlRIExecuteAsync(_, _), aclmdlRIDestroy(_),
        aclmdlRIDebugJsonPrint(_, _, _), aicsimModelWriteDot(_, _),
    }
    binary {
        aclrtBinaryLoadFromFile(_, _, _), aclrtBinaryLoadFromData(_, _, _, _), aclrtBinaryGetFunction(_, _, _),
        aclrtRegisterCpuFunc(_, _, _, _), aclrtBinaryUnLoad(_),
    }
    launch {
        aclrtKernelArgsInit(_, _), aclrtKernelArgsAppend(_, _, _, _), aclrtKernelArgsParaUpdate(_, _, _, _),
        aclrtKernelArgsFinalize(_), aclrtLaunchKernel(_, _, _, _, _), aclrtLaunchKernelWithConfig(_, _, _, _, _, _),
        aclrtLaunchKernelWithHostArgs(_, _, _, _, _, _, _, _), aclrtLaunchKernelWithArgsArray(_, _, _, _, _),
    }
    stub {
        aicsimConfigureLaunch(_, _), aicsimConfigureBlockingLaunch(_), aicsimLaunchConfigured(_, _, _, _, _, _),
        aicsimGmAlloc(_), aicsimGmFree(_), aicsimSetKernelMode(_), aicsimSetTilingKey(_),
    }
}

/// The names of all the C functions.
pub fn function_names() -> Vec<&'static str> {
    exports().iter().map(|export| export.name).collect()
}

/// Their addresses, in the same order.
pub fn function_table() -> Vec<*const c_void> {
    exports().iter().map(|export| export.address).collect()
}

/// C++ that defines each function as a call through the array called [`TABLE_SYMBOL`].
pub fn forwarder_source() -> String {
    let exports = exports();
    let mut source = format!("extern \"C\" {{\nvoid* {TABLE_SYMBOL}[{}];\n", exports.len());
    for (index, Export { name, result, parameters, .. }) in exports.iter().enumerate() {
        let values: Vec<_> = (0..parameters.len()).map(|position| format!("p{position}")).collect();
        let declared: Vec<_> = parameters.iter().zip(&values).map(|(kind, value)| format!("{kind} {value}")).collect();
        let (declared, values) = (declared.join(", "), values.join(", "));
        source += &format!(
            "{result} {name}({declared}) {{ return ((decltype(&{name})){TABLE_SYMBOL}[{index}])({values}); }}\n"
        );
    }
    source + "}\n"
}
