//! The functions of `memory.rs` on the heap, for WebAssembly, where nothing can be mapped.

use std::fs::File;
use std::io;
use std::ptr::NonNull;
use std::sync::atomic::AtomicU64;

/// Initialised bytes, aligned for `u64`. They are reached only through a raw pointer.
pub struct Memory {
    words: Vec<AtomicU64>,
    len: usize,
}

impl Memory {
    pub fn allocate(len: usize) -> io::Result<Self> {
        let mut words = Vec::new();
        words.try_reserve_exact(len.div_ceil(8))?;
        words.resize_with(len.div_ceil(8), AtomicU64::default);
        Ok(Self { words, len })
    }

    pub fn start(&self) -> NonNull<u8> {
        NonNull::from(&self.words[..]).cast()
    }

    /// Copies `bytes` to the start, as far as they fit.
    #[allow(unsafe_code)]
    pub fn overwrite(&mut self, bytes: &[u8]) {
        // SAFETY: the range is in bounds, and `&mut self` shows that nothing else refers to it.
        unsafe { self.start().as_ptr().copy_from(bytes.as_ptr(), bytes.len().min(self.size())) };
    }

    pub fn size(&self) -> usize {
        self.len
    }

    pub fn map(_file: &File, _len: usize) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn can_map_beside(_file: &File) -> bool {
        false
    }
}
