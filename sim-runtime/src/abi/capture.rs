//! Stream capture and models.

use std::fs;

use super::pointer::{Nullable, Out, Text};
use super::{Status, call};
use crate::error::{ensure, error};
use crate::{CaptureMode, CaptureStatus, Model, Result, Stream};

fn capture_mode(number: i32) -> Result<CaptureMode> {
    let modes = [CaptureMode::Global, CaptureMode::ThreadLocal, CaptureMode::Relaxed];
    modes.into_iter().find(|&mode| mode as i32 == number).ok_or_else(|| error!(BadValue, "{number} is no capture mode"))
}

fn write(path: Text, contents: String) -> Result<()> {
    let path = path.path("path")?;
    fs::write(path, contents).map_err(|cause| error!(BadValue, "cannot write {}: {cause}", path.display()))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclmdlRICaptureBegin(stream: Nullable<Stream>, mode: i32) -> Status {
    call("aclmdlRICaptureBegin", |process| {
        let (stream, mode) = (stream.required()?, capture_mode(mode)?);
        process.current()?.begin_capture(stream, mode)
    })
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclmdlRICaptureEnd(stream: Nullable<Stream>, model: Out<Nullable<Model>>) -> Status {
    call("aclmdlRICaptureEnd", |process| {
        let stream = stream.required()?;
        model.set_if_wanted(Nullable::new(None));
        model.set("modelRI", || Ok(Nullable::new(Some(process.current()?.end_capture(stream)?))))
    })
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclmdlRICaptureGetInfo(
    stream: Nullable<Stream>,
    status: Out<i32>,
    model: Out<Nullable<Model>>,
) -> Status {
    call("aclmdlRICaptureGetInfo", |process| {
        let stream = stream.required()?;
        ensure!(!(status.is_null() && model.is_null()), InvalidParameter, "status and modelRI are both null");
        let (number, capture) = match process.current()?.capture_status(stream)? {
            CaptureStatus::None => (0, None),
            CaptureStatus::Active(model) => (1, Some(model)),
            CaptureStatus::Invalidated(model) => (2, Some(model)),
        };
        status.set_if_wanted(number);
        model.set_if_wanted(Nullable::new(capture));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclmdlRICaptureThreadExchangeMode(mode: Out<i32>) -> Status {
    call("aclmdlRICaptureThreadExchangeMode", |process| {
        let wanted = capture_mode(mode.get("mode")?)?;
        process.root.check_capture_support()?;
        mode.set_if_wanted(wanted.exchange() as i32);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclmdlRIExecuteAsync(model: Nullable<Model>, stream: Nullable<Stream>) -> Status {
    call("aclmdlRIExecuteAsync", |process| {
        let (model, (runtime, stream)) = (model.required()?, process.on(stream)?);
        runtime.execute_model(model, stream)
    })
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclmdlRIDestroy(model: Nullable<Model>) -> Status {
    call("aclmdlRIDestroy", |process| {
        let model = model.required()?;
        process.current()?.destroy_model(model)
    })
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aclmdlRIDebugJsonPrint(model: Nullable<Model>, path: Text, _flags: u32) -> Status {
    call("aclmdlRIDebugJsonPrint", |process| write(path, process.current()?.model_json(model.required()?)?))
}

#[unsafe(no_mangle)]
pub(super) extern "C" fn aicsimModelWriteDot(model: Nullable<Model>, path: Text) -> Status {
    call("aicsimModelWriteDot", |process| write(path, process.current()?.model_dot(model.required()?)?))
}
