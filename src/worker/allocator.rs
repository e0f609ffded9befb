//! The allocator of the programs that may hold a large object.

use std::alloc::System;

use talc::cell::TalcSyncCell;
use talc::source::GlobalAllocSource;
use talc::wasm::WasmBinning;

/// Each growth of a module's memory costs the host about half a millisecond, and talc alone takes 64 KiB at a time.
const STEP: usize = 2 << 20;

#[global_allocator]
static ALLOCATOR: TalcSyncCell<GlobalAllocSource<System>, WasmBinning> =
    TalcSyncCell::new_wasm(GlobalAllocSource::with_block_size(System, STEP));
