//! The host's side of an offload. Stages that a thread has no need of are empty.

use crate::device::{self, Reply};
use crate::errors::{BufferError, OffloadError};
use crate::report::Label;
use crate::stages::{self, Host};
use std::panic::Location;
use std::thread;
use tracegate::{report, span};

const DEVICES: u32 = 2;

pub struct Offload<'a> {
    pub caller: &'static Location<'static>,
    pub device: u32,
    pub memory: usize,
    pub tag: u32,
    pub function: &'a str,
    pub input: &'a [u64],
}

impl Offload<'_> {
    pub fn run(&self) -> Result<u64, OffloadError> {
        self.report_start();
        let total = span!(Host::Total);
        self.prepare()?;
        let (mut buffer, descriptor) = (self.set_up_buffers()?, self.set_up_other_data());
        drop(span!(Host::SendPointers));
        self.gather_inputs(&mut buffer);
        let reply = self.compute(&descriptor, &buffer)?;
        drop(span!(Host::StartReads));
        let result = scatter_outputs(&reply.output)?;
        drop(span!(Host::WaitReads));
        let sent = buffer.len();
        {
            let _destroy = span!(Host::DestroyBuffers);
            drop((buffer, descriptor));
        }
        let cpu_time = total.elapsed().unwrap_or_default();
        drop(total);

        self.report_end(cpu_time, stages::replay(&reply.times)?, sent, reply.output.len());
        Ok(result)
    }

    fn prepare(&self) -> Result<(), OffloadError> {
        drop(span!(Host::Initialize));
        {
            let _acquire = span!(Host::AcquireTarget);
            if self.device >= DEVICES {
                return Err(OffloadError::NoDevice { device: self.device, count: DEVICES });
            }
        }
        drop(span!(Host::WaitDependencies));
        Ok(())
    }

    fn set_up_buffers(&self) -> Result<Vec<u8>, BufferError> {
        let _set_up = span!(Host::SetUpBuffers);
        let bytes = size_of_val(self.input);
        if bytes == 0 {
            report!(OffloadError::NoInput);
        } else if bytes > self.memory {
            return Err(BufferError::TooLarge { bytes, limit: self.memory });
        }
        let _allocate = span!(Host::AllocateBuffers, sum(bytes));
        let mut buffer = Vec::new();
        buffer.try_reserve_exact(bytes)?;
        Ok(buffer)
    }

    fn set_up_other_data(&self) -> Vec<u8> {
        let _set_up = span!(Host::SetUpOther);
        let _allocate = span!(Host::AllocateOther);
        self.function.into()
    }

    fn gather_inputs(&self, buffer: &mut Vec<u8>) {
        let _gather = span!(Host::GatherInputs, sum(bytes = size_of_val(self.input)));
        drop(span!(Host::MapInputs));
        buffer.extend(self.input.iter().flat_map(|number| number.to_le_bytes()));
        drop(span!(Host::UnmapInputs));
    }

    fn compute(&self, descriptor: &[u8], input: &[u8]) -> Result<Reply, OffloadError> {
        let device = self.device;
        thread::scope(|scope| {
            self.report_state(Label::StartTarget);
            let start = span!(Host::StartCompute);
            let process = thread::Builder::new()
                .spawn_scoped(scope, || device::serve(descriptor, input))
                .map_err(|source| OffloadError::ProcessCreate { device, source })?;
            drop(start);

            let _wait = span!(Host::WaitCompute);
            let reply = process.join().map_err(|_| OffloadError::ProcessDied(device))?;
            self.report_state(Label::TargetDone);
            reply
        })
    }
}

fn scatter_outputs(output: &[u8]) -> Result<u64, BufferError> {
    let _scatter = span!(Host::ScatterOutputs, sum(bytes = output.len()));
    drop(span!(Host::MapOutputs));
    let word = output.try_into().map_err(|_| BufferError::ShortOutput(output.len()))?;
    drop(span!(Host::UnmapOutputs));
    Ok(u64::from_le_bytes(word))
}
