//! Finds the function and the source line of an instruction, in an ELF file.

use addr2line::gimli::{Dwarf, DwarfSections, EndianSlice, RunTimeEndian, SectionId};
use clvet_core::os;
use object::{Object, ObjectSection, ObjectSegment, ObjectSymbol, SymbolKind};
use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

/// Longer names, which templates cause, are truncated.
const MAX_NAME_LENGTH: usize = 120;

type FramesByOffset = HashMap<u64, Vec<String>>;
type LineTable<'a> = addr2line::Context<EndianSlice<'a, RunTimeEndian>>;

/// The frames at each offset of each file. A known crash recurs in many subcases.
static CACHE: LazyLock<Mutex<HashMap<PathBuf, FramesByOffset>>> = LazyLock::new(Mutex::default);

/// For each of `offsets` in the file at `path`, its frame after those that were inlined into it.
pub fn symbolize_offsets(path: &Path, offsets: &[u64]) -> FramesByOffset {
    let mut cache = CACHE.lock().unwrap();
    let frames = cache.entry(path.into()).or_default();
    let mut missing = offsets.to_vec();
    missing.retain(|offset| !frames.contains_key(offset));
    if !missing.is_empty() {
        frames.extend(read_frames(path, &missing).into_iter().flatten());
    }
    let get_frames = |offset| {
        frames.get(&offset).cloned().unwrap_or_else(|| vec![format_unnamed_frame(path, offset)])
    };
    offsets.iter().map(|&offset| (offset, get_frames(offset))).collect()
}

fn get_file_name(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// `address` is what `addr2line` takes.
fn format_unnamed_frame(path: &Path, address: u64) -> String {
    format!("?? ({}+{address:#x})", get_file_name(path))
}

fn read_frames(path: &Path, offsets: &[u64]) -> Option<Vec<(u64, Vec<String>)>> {
    let bytes = os::map_file(path).ok()?;
    let file = object::File::parse(&*bytes).ok()?;
    // The C library's exported names are clearer than its internal ones.
    let build_id = file.build_id().ok().flatten().filter(|_| !os::is_c_library(path));
    let debug_bytes = build_id.and_then(os::find_debug_file).and_then(|it| os::map_file(&it).ok());
    let debug_file = debug_bytes.as_deref().and_then(|bytes| object::File::parse(bytes).ok());
    let debug_file = debug_file.as_ref().unwrap_or(&file);

    let load_section = |id: SectionId| {
        let section = debug_file.section_by_name(id.name());
        section.map_or(Ok(Cow::default()), |section| section.uncompressed_data())
    };
    let sections = DwarfSections::load(load_section).unwrap_or_default();
    let dwarf: Dwarf<_> = sections.borrow(|data| EndianSlice::new(data, RunTimeEndian::default()));
    let line_table = LineTable::from_dwarf(dwarf).ok();

    let addresses: Vec<_> =
        offsets.iter().map(|&offset| convert_to_address(&file, offset).unwrap_or(offset)).collect();
    let mut names = vec![None; addresses.len()];
    let symbols = debug_file.symbols().chain(file.dynamic_symbols());
    for symbol in symbols.filter(|symbol| symbol.kind() == SymbolKind::Text) {
        let range = symbol.address()..symbol.address().saturating_add(symbol.size());
        for (name, _) in names.iter_mut().zip(&addresses).filter(|(_, it)| range.contains(it)) {
            // Of several aliases, the shortest is usually the public one.
            *name = name.iter().copied().chain(symbol.name().ok()).min_by_key(|it: &&str| it.len());
        }
    }
    let format_frames = |(&address, name): (&u64, Option<&str>)| {
        let mut functions = Vec::new();
        if let Some(table) = &line_table {
            list_source_functions(table, address, name, &mut functions);
        }
        if functions.is_empty() {
            functions.extend(name.map(demangle));
        }
        match functions.is_empty() {
            true => vec![format_unnamed_frame(path, address)],
            false => functions.iter().map(|it| format!("{it} ({})", get_file_name(path))).collect(),
        }
    };
    Some(offsets.iter().copied().zip(addresses.iter().zip(names).map(format_frames)).collect())
}

/// The address that the linker gave to the byte at `offset` of `file`.
fn convert_to_address(file: &object::File, offset: u64) -> Option<u64> {
    file.segments().find_map(|segment| {
        let (start, size) = segment.file_range();
        offset
            .checked_sub(start)
            .filter(|&distance| distance < size)?
            .checked_add(segment.address())
    })
}

/// Appends `function at file:line` for each function at `address`, the innermost first.
fn list_source_functions(
    table: &LineTable,
    address: u64,
    symbol_name: Option<&str>,
    functions: &mut Vec<String>,
) -> Option<()> {
    let mut frames = table.find_frames(address).skip_all_loads().ok()?;
    while let Some(frame) = frames.next().ok()? {
        let name = frame.function.as_ref().and_then(|function| function.raw_name().ok());
        let name = demangle(name.as_deref().or(symbol_name)?);
        functions.push(match frame.location.and_then(|it| it.file.zip(it.line)) {
            Some((file, line)) => format!("{name} at {}:{line}", get_file_name(file.as_ref())),
            None => name,
        });
    }
    Some(())
}

/// The name of a C, C++ or Rust function, without its parameters.
fn demangle(symbol: &str) -> String {
    let demangle_cpp = || {
        let options = cpp_demangle::DemangleOptions::new().no_params().no_return_type();
        let symbol = cpp_demangle::Symbol::new(symbol).ok().filter(|_| symbol.starts_with("_Z"))?;
        symbol.demangle_with_options(&options).ok()
    };
    let rust_name = rustc_demangle::try_demangle(symbol).ok().map(|name| format!("{name:#}"));
    let mut name = rust_name.or_else(demangle_cpp).unwrap_or_else(|| symbol.into());
    if name.len() > MAX_NAME_LENGTH {
        name.replace_range(name.floor_char_boundary(MAX_NAME_LENGTH).., "...");
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_of_three_languages_are_demangled() {
        let symbols = ["f", "_ZN4llvm6Module4dumpEv", "_ZN4core3fmt5write17h0123456789abcdefE"];
        assert_eq!(symbols.map(demangle), ["f", "llvm::Module::dump", "core::fmt::write"]);
    }

    #[test]
    fn missing_file_gives_its_name_and_the_offset() {
        let frames = symbolize_offsets("/absent/libdriver.so".as_ref(), &[0x12]);
        assert_eq!(frames[&0x12], ["?? (libdriver.so+0x12)"]);
    }
}
