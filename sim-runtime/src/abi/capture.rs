//! Stream capture and models.

use std::fs;

use super::export::entry_points;
use super::pointer::{Nullable, Out, Text};
use super::process::Process;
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

entry_points!(
    fn aclmdlRICaptureBegin(process: &Process, stream: Nullable<Stream>, mode: i32) -> Result<()> {
        let (stream, mode) = (stream.required()?, capture_mode(mode)?);
        process.on(Nullable::new(Some(stream)))?.0.begin_capture(stream, mode)
    }

    fn aclmdlRICaptureEnd(process: &Process, stream: Nullable<Stream>, model: Out<Nullable<Model>>) -> Result<()> {
        let stream = stream.required()?;
        model.set_if_wanted(Nullable::new(None));
        model.set("modelRI", || Ok(Nullable::new(Some(process.current()?.end_capture(stream)?))))
    }

    fn aclmdlRICaptureGetInfo(
        process: &Process,
        stream: Nullable<Stream>,
        status: Out<i32>,
        model: Out<Nullable<Model>>,
    ) -> Result<()> {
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
    }

    fn aclmdlRICaptureThreadExchangeMode(process: &Process, mode: Out<i32>) -> Result<()> {
        let wanted = capture_mode(mode.get("mode")?)?;
        process.root.check_capture_support()?;
        mode.set_if_wanted(wanted.exchange() as i32);
        Ok(())
    }

    fn aclmdlRIExecuteAsync(process: &Process, model: Nullable<Model>, stream: Nullable<Stream>) -> Result<()> {
        let (model, (runtime, stream)) = (model.required()?, process.on(stream)?);
        runtime.execute_model(model, stream)
    }

    fn aclmdlRIDestroy(process: &Process, model: Nullable<Model>) -> Result<()> {
        let model = model.required()?;
        process.current()?.destroy_model(model)
    }

    fn aclmdlRIDebugJsonPrint(process: &Process, model: Nullable<Model>, path: Text, flags: u32) -> Result<()> {
        ensure!(flags <= 1, BadValue, "the flags are {flags:#x}, and must be 0 for a summary or 1 for more");
        write(path, process.current()?.describe_model(model.required()?, flags == 1)?)
    }

    fn aicsimModelWriteDot(process: &Process, model: Nullable<Model>, path: Text) -> Result<()> {
        write(path, process.current()?.model_dot(model.required()?)?)
    }
);
