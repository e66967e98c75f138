//! Start-up, devices, contexts and the last error.

use std::ffi::c_char;
use std::{fs, ptr};

use half::f16;
use sim_isa::CoreKind;

use super::call::{LAST_ERROR, LAST_MESSAGE, Status};
use super::export::entry_points;
use super::pointer::{Nullable, Out, Text};
use super::process::{CURRENT_CONTEXT, Process, ProcessState};
use crate::error::{ensure, error};
use crate::handle::{ContextId, Handle};
use crate::{OperatorLibraries, Result, Space};

const RUN_MODE_HOST: i32 = 1;

fn check_device(id: i64) -> Result<()> {
    ensure!(id == 0, InvalidDevice, "there is no device {id}; the simulated one is device 0");
    Ok(())
}

fn open_device(process: &Process, state: &mut ProcessState) -> Result<()> {
    if let (None, Some(folder)) = (&state.built_in_operators, &process.operator_folder) {
        // SAFETY: the user named this folder for its libraries to be run.
        state.built_in_operators = Some(unsafe { OperatorLibraries::load(folder) }?);
    }
    Ok(())
}

/// Undoes `references` calls of `aclrtSetDevice`.
fn reset_device(process: &Process, id: i32, references: u32) -> Result<()> {
    check_device(id.into())?;
    let mut state = process.state();
    let Some((context, count)) = state.default_context.take() else { return Ok(()) };
    if count > references {
        state.default_context = Some((context, count - references));
        return Ok(());
    }
    let outcome = process.root.in_context(context).destroy_context();
    if state.created_contexts.is_empty() {
        for address in std::mem::take(&mut state.allocations) {
            process.root.free(address, Space::Device)?;
        }
    }
    outcome
}

entry_points!(
    fn aclInit(process: &Process, configuration: Text) -> Result<()> {
        let mut state = process.state();
        ensure!(!state.initialized, RepeatedInit, "AscendCL is initialised already");
        if let Some(path) = configuration.optional_path().filter(|path| !path.as_os_str().is_empty()) {
            fs::metadata(path).map_err(|cause| error!(InvalidParameter, "cannot read {}: {cause}", path.display()))?;
        }
        (state.initialized, state.finalized) = (true, false);
        Ok(())
    }

    fn aclFinalize(process: &Process) -> Result<()> {
        let mut state = process.state();
        ensure!(!state.finalized, RepeatedFinalize, "AscendCL is finalised already");
        (state.initialized, state.finalized) = (false, true);
        Ok(())
    }

    fn aclrtSetDevice(process: &Process, id: i32) -> Result<()> {
        check_device(id.into())?;
        let mut state = process.state();
        open_device(process, &mut state)?;
        let (context, count) = state.default_context.get_or_insert_with(|| (process.root.create_context().context, 0));
        *count = count.saturating_add(1);
        CURRENT_CONTEXT.set(Some(*context));
        Ok(())
    }

    fn aclrtResetDevice(process: &Process, id: i32) -> Result<()> {
        reset_device(process, id, 1)
    }

    fn aclrtResetDeviceForce(process: &Process, id: i32) -> Result<()> {
        reset_device(process, id, u32::MAX)
    }

    fn aclrtGetDevice(process: &Process, id: Out<i32>) -> Result<()> {
        id.set("deviceId", || process.current().map(|_| 0))
    }

    fn aclrtGetDeviceCount(_: &Process, count: Out<u32>) -> Result<()> {
        count.set("count", || Ok(1))
    }

    fn aclrtGetRunMode(_: &Process, mode: Out<i32>) -> Result<()> {
        mode.set("runMode", || Ok(RUN_MODE_HOST))
    }

    fn aclrtGetDeviceInfo(process: &Process, id: u32, attribute: i32, value: Out<i64>) -> Result<()> {
        let product = process.root.product();
        let cores = |kind| product.cores.get(&kind).map_or(0, |cores| i64::from(*cores.count));
        value.set("value", || {
            check_device(id.into())?;
            Ok(match attribute {
                1 => i64::from(*product.host.ai_cpus),
                101 | 102 => cores(CoreKind::Cube) + cores(CoreKind::Coupled),
                201 => cores(CoreKind::Vector),
                // The attributes of threads and warps, and whether the device is virtual.
                202..=204 | 501 => 0,
                301 => *product.memory.bytes as i64,
                302 => *product.l2.bytes as i64,
                601 => i64::from(*product.npu_arch),
                _ => return Err(error!(BadValue, "{attribute} is no device attribute")),
            })
        })
    }

    fn aclrtSynchronizeDevice(process: &Process) -> Result<()> {
        process.current()?.synchronize()
    }

    fn aclrtCreateContext(process: &Process, context: Out<ContextId>, id: i32) -> Result<()> {
        context.set("context", || {
            check_device(id.into())?;
            let mut state = process.state();
            open_device(process, &mut state)?;
            let created = process.root.create_context().context;
            state.created_contexts.insert(created);
            CURRENT_CONTEXT.set(Some(created));
            Ok(created)
        })
    }

    fn aclrtDestroyContext(process: &Process, context: Nullable<ContextId>) -> Result<()> {
        let (context, mut state) = (context.required()?, process.state());
        let default = state.default_context.map(|(context, _)| context);
        ensure!(default != Some(context), BadValue, "the default context ends only with aclrtResetDevice");
        state.created_contexts.take(&context).ok_or_else(|| context.unknown())?;
        if CURRENT_CONTEXT.get() == Some(context) {
            CURRENT_CONTEXT.set(default);
        }
        process.root.in_context(context).destroy_context()
    }

    fn aclrtSetCurrentContext(process: &Process, context: Nullable<ContextId>) -> Result<()> {
        let context = context.required()?;
        drop(process.root.in_context(context).enter()?);
        CURRENT_CONTEXT.set(Some(context));
        Ok(())
    }

    fn aclrtGetCurrentContext(process: &Process, context: Out<ContextId>) -> Result<()> {
        context.set("context", || Ok(process.current()?.context))
    }
);

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclGetRecentErrMsg() -> *const c_char {
    let fresh = LAST_MESSAGE.try_with(|last| match &mut *last.borrow_mut() {
        Some((message, handed_out @ false)) => {
            *handed_out = true;
            message.as_ptr()
        }
        _ => ptr::null(),
    });
    fresh.unwrap_or(ptr::null())
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclrtGetLastError(_level: i32) -> Status {
    LAST_ERROR.take()
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclrtPeekAtLastError(_level: i32) -> Status {
    LAST_ERROR.get()
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclrtGetSocName() -> *const c_char {
    Process::get().map_or(ptr::null(), |process| process.soc_name.as_ptr())
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclFloat16ToFloat(bits: u16) -> f32 {
    f16::from_bits(bits).to_f32()
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclFloatToFloat16(value: f32) -> u16 {
    f16::from_f32(value).to_bits()
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclDataTypeSize(data_type: i32) -> usize {
    match data_type {
        2 | 4 | 12 => 1,
        1 | 6 | 7 | 27 => 2,
        0 | 3 | 8 => 4,
        9..=11 => 8,
        _ => 0,
    }
}
