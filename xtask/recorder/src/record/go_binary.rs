//! Reads the type descriptors that Go keeps in every binary for reflection, even a stripped one.
//!
//! The offsets are those of Go's `internal/abi` on 64-bit little-endian machines.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use object::{Object, ObjectSegment, RelocationTarget};

const KIND: u64 = 23;
const FLAGS: u64 = 20;
const NAME: u64 = 40;
/// Where the part common to all descriptors ends.
const HEADER: u64 = 48;
const HAS_PACKAGE: u8 = 1;
const IS_NAMED: u8 = 4;
const FIELD_SIZE: u64 = 24;

pub struct GoBinary {
    /// The binary as it lies in memory.
    memory: Vec<u8>,
    base: u64,
    /// Names are offsets from here.
    names: u64,
    /// Before Go 1.17 a name's length took two bytes.
    wide_lengths: bool,
    structs: Vec<Descriptor>,
}

#[derive(Clone, Copy)]
pub struct Descriptor(u64);

pub enum Kind {
    Basic(&'static str),
    Pointer(Descriptor),
    Slice(Descriptor),
    Map(Descriptor),
    Struct,
    Other,
}

pub struct StructField {
    pub tag: String,
    pub descriptor: Descriptor,
}

impl GoBinary {
    pub fn load(file: &[u8]) -> Result<Self> {
        let elf = object::File::parse(file).context("it is not an ELF file; record from a Linux build")?;
        ensure!(elf.is_64() && elf.is_little_endian(), "it is not built for a 64-bit little-endian machine");
        let base = elf.segments().map(|segment| segment.address()).min().unwrap_or_default();
        let mut memory = Vec::new();
        for segment in elf.segments() {
            memory.resize(usize::try_from(segment.address() - base)?, 0);
            memory.extend(segment.data()?);
        }
        // A position-independent build leaves its pointers for the loader to fill in.
        for (address, relocation) in elf.dynamic_relocations().into_iter().flatten() {
            let at = usize::try_from(address - base)?;
            if let (RelocationTarget::Absolute, Some(slot)) =
                (relocation.target(), memory.get_mut(at..at + 8))
            {
                slot.copy_from_slice(&relocation.addend().to_le_bytes());
            }
        }
        let mut binary = Self { memory, base, names: 0, wide_lengths: false, structs: Vec::new() };
        binary.structs = binary.words().filter(|at| binary.is_named_struct(*at)).map(Descriptor).collect();
        binary.locate_names().context("its Go type descriptors were not found")?;
        Ok(binary)
    }

    /// The address of every aligned word.
    pub fn words(&self) -> impl Iterator<Item = u64> + use<> {
        (self.base..self.base + self.memory.len() as u64).step_by(8)
    }

    pub fn bytes(&self, at: u64, length: u64) -> Option<&[u8]> {
        let start = usize::try_from(at.checked_sub(self.base)?).ok()?;
        self.memory.get(start..start.checked_add(usize::try_from(length).ok()?)?)
    }

    fn number<const N: usize>(&self, at: u64) -> [u8; N] {
        self.bytes(at, N as u64).and_then(|bytes| bytes.try_into().ok()).unwrap_or([0; N])
    }

    fn word(&self, at: u64) -> u64 {
        u64::from_le_bytes(self.number(at))
    }

    pub fn byte(&self, at: u64) -> u8 {
        u8::from_le_bytes(self.number(at))
    }

    fn offset(&self, at: u64) -> u64 {
        u32::from_le_bytes(self.number(at)).into()
    }

    /// The short Go string whose pointer and length stand at an address.
    pub fn string_at(&self, at: u64) -> Option<&str> {
        let length = Some(self.word(at + 8)).filter(|length| *length < 100)?;
        if length == 0 { Some("") } else { str::from_utf8(self.bytes(self.word(at), length)?).ok() }
    }

    /// Such a descriptor is followed by its own fields, which is signature enough.
    fn is_named_struct(&self, at: u64) -> bool {
        self.word(at + HEADER + 8) == at + 96 && self.byte(at + KIND) & 31 == 25
    }

    /// Every type's name is an offset from one address, which a known struct and its known name give away.
    fn locate_names(&mut self) -> Option<()> {
        const KNOWN: &[u8] = b"\x14*v1.DeploymentStatus";
        let at = self.base + self.memory.windows(KNOWN.len()).position(|window| window == KNOWN)? as u64;
        for (wide_lengths, start) in [(false, at - 1), (true, at - 2)] {
            self.wide_lengths = wide_lengths;
            let has_field = |descriptor: &Descriptor| {
                self.fields(*descriptor).iter().any(|field| field.tag.contains("json:\"unavailableReplicas"))
            };
            let offsets: Vec<u64> = self
                .structs
                .iter()
                .copied()
                .filter(has_field)
                .map(|found| self.offset(found.0 + NAME))
                .collect();
            for offset in offsets {
                self.names = start.wrapping_sub(offset);
                if self.structs().contains_key("k8s.io/api/core/v1.Pod") {
                    return Some(());
                }
            }
        }
        None
    }

    /// A text with its length in front, and the address after it.
    fn counted(&self, at: u64) -> (&str, u64) {
        let (first, second) = (u64::from(self.byte(at)), u64::from(self.byte(at.wrapping_add(1))));
        let (length, width) = match first {
            _ if self.wide_lengths => (first << 8 | second, 2),
            0..128 => (first, 1),
            _ => (first & 127 | second << 7, 2),
        };
        let start = at.wrapping_add(width);
        (
            self.bytes(start, length).and_then(|bytes| str::from_utf8(bytes).ok()).unwrap_or_default(),
            start.wrapping_add(length),
        )
    }

    fn name_at(&self, offset_at: u64) -> &str {
        self.counted(self.names.wrapping_add(self.offset(offset_at) + 1)).0
    }

    /// Every named struct, by its full name.
    pub fn structs(&self) -> BTreeMap<String, Descriptor> {
        self.structs.iter().filter_map(|descriptor| Some((self.name(*descriptor)?, *descriptor))).collect()
    }

    /// Such as `k8s.io/api/core/v1.Pod`; `None` for a type that no package declares.
    pub fn name(&self, descriptor: Descriptor) -> Option<String> {
        let Descriptor(at) = descriptor;
        if self.byte(at + FLAGS) & (HAS_PACKAGE | IS_NAMED) != HAS_PACKAGE | IS_NAMED {
            return None;
        }
        let (_, name) = self.name_at(at + NAME).split_once('.')?;
        // The package follows a part whose size depends on the kind and, for maps, on Go's version.
        let sizes: &[u64] = match self.kind(descriptor) {
            Kind::Basic(_) | Kind::Other => &[0],
            Kind::Pointer(_) | Kind::Slice(_) => &[8],
            Kind::Struct => &[32],
            Kind::Map(_) => &[64, 40, 32, 88],
        };
        let package = sizes
            .iter()
            .map(|size| self.name_at(at + HEADER + size))
            .find(|package| package.starts_with("k8s.io/"))?;
        Some(format!("{}.{name}", package.trim_start_matches("k8s.io/kubernetes/vendor/")))
    }

    pub fn kind(&self, Descriptor(at): Descriptor) -> Kind {
        let element = |offset| Descriptor(self.word(at + HEADER + offset));
        match self.byte(at + KIND) & 31 {
            1 => Kind::Basic("bool"),
            2 | 6 | 11 => Kind::Basic("int64"),
            5 | 10 => Kind::Basic("int32"),
            8 => Kind::Basic("uint8"),
            14 => Kind::Basic("float64"),
            24 => Kind::Basic("string"),
            21 => Kind::Map(element(8)),
            22 => Kind::Pointer(element(0)),
            23 => Kind::Slice(element(0)),
            25 => Kind::Struct,
            _ => Kind::Other,
        }
    }

    pub fn fields(&self, Descriptor(at): Descriptor) -> Vec<StructField> {
        const HAS_TAG: u8 = 2;
        let (first, count) = (self.word(at + HEADER + 8), self.word(at + HEADER + 16).min(1000));
        let field = |field_at: u64| {
            let name_at = self.word(field_at);
            let (_, tag_at) = self.counted(name_at.wrapping_add(1));
            let tag = if self.byte(name_at) & HAS_TAG == 0 { "" } else { self.counted(tag_at).0 };
            StructField { tag: tag.into(), descriptor: Descriptor(self.word(field_at + 8)) }
        };
        (0..count).map(|index| field(first + index * FIELD_SIZE)).collect()
    }
}
