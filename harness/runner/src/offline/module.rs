//! Rejects the modules that a driver may reject, so that they never count as its failures.

use crate::offline::TargetDevice;
use anyhow::{Context, Result, bail, ensure};
use std::collections::HashMap;

pub(crate) const MAGIC: u32 = 0x0723_0203;
const HEADER_WORDS: usize = 5;
pub(crate) const OP_FUNCTION_CALL: u32 = 57;
pub(crate) const OP_DECORATE: u32 = 71;
pub(crate) const LINKAGE_ATTRIBUTES: u32 = 41;
pub(crate) const IMPORT: u32 = 1;

pub fn check_module(bytes: &[u8], target: &TargetDevice) -> Result<()> {
    let (words, remainder) = bytes.as_chunks();
    let words: Vec<_> = words.iter().map(|&word| u32::from_ne_bytes(word)).collect();
    let is_spirv = remainder.is_empty() && words.len() > HEADER_WORDS && words[0] == MAGIC;
    ensure!(is_spirv, "the compiler's output is not SPIR-V");
    let [_, major, minor, _] = words[1].to_be_bytes();
    ensure!(
        major == 1 && target.list_spirv_minor_versions().contains(&minor.into()),
        "the compiler wrote SPIR-V {major}.{minor}, which the device does not list"
    );
    let (mut imports, mut called, mut rest) = (HashMap::new(), Vec::new(), &words[HEADER_WORDS..]);
    while let Some(first) = rest.first() {
        let split =
            rest.split_at_checked((first >> 16) as usize).filter(|split| !split.0.is_empty());
        let instruction;
        (instruction, rest) = split.context("the compiler wrote a malformed module")?;
        match (first & 0xffff, &instruction[1..]) {
            (OP_DECORATE, [id, LINKAGE_ATTRIBUTES, name @ .., IMPORT]) => {
                _ = imports.insert(id, name)
            }
            (OP_FUNCTION_CALL, [_, _, id, ..]) => called.push(id),
            _ => {}
        }
    }
    // A translator leaves a builtin that it does not know as a call, which nothing has to resolve.
    match called.iter().find_map(|id| imports.get(id)) {
        Some(name) => {
            bail!("the compiler left a call to {}, which is not defined", decode_string(name))
        }
        None => Ok(()),
    }
}

fn decode_string(words: &[u32]) -> String {
    let bytes = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0);
    String::from_utf8_lossy_owned(bytes.collect())
}
