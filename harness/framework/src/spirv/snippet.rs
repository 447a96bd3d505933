//! Snippets: the bodies of small kernels, each with a reference. Those of a case share a module.
//!
//! | In a snippet | Meaning |
//! |---|---|
//! | `%a` to `%d`, `%in` | the work-item's inputs, and a pointer to them |
//! | `%item_memory` | a pointer to the work-item's [`ELEMENTS_PER_ITEM`] elements of global memory |
//! | `%group_memory`, `%memory` | `%item_memory` of the first work-item of the work-group, and of the launch |
//! | `%gid`, `%lid`, `%group`, `%n` | the global ID, local ID, work-group ID and local size, as `uint` |
//! | `$T` | the type of the inputs and the memory |
//! | a line `=> VALUE` | a result |

use super::{Source, SpirvTest};
use crate::failure_info::{self, Mismatch};
use crate::groups;
use crate::prelude::*;
use clvet_core::decode_bits;
use clvet_oracle::collective::make_normal;
use clvet_oracle::elements::Elements;
use std::fmt::Write;
use std::rc::Rc;

/// The number of elements that `%item_memory` points to.
pub const ELEMENTS_PER_ITEM: usize = 256;
/// The local size of the first launch. Snippets declare local arrays of this length.
const MAX_LOCAL_SIZE: usize = 40;
const GROUP_COUNT: usize = 4;
/// The bytes that are reserved for each result.
const RESULT_SLOT_SIZE: usize = 128;

/// The bits of `%a` to `%d`.
pub type SnippetInputs = [u64; 4];

/// The inputs and outputs of one work-group. Values are bit patterns.
pub struct WorkGroup {
    pub index: usize,
    /// By local ID.
    pub inputs: Vec<SnippetInputs>,
    /// By local ID, the components of all results in order.
    pub results: Vec<Vec<u64>>,
    pub initial_memory: Vec<u64>,
    pub final_memory: Vec<u64>,
    /// The type of the inputs and the memory.
    scalar: Scalar,
    /// The type of each component in `results`.
    pub(super) result_types: Vec<Scalar>,
    pub(super) buffers: Rc<LaunchBuffers>,
}

/// The buffers of a launch as the driver returned them, for `clvet repro`.
#[derive(Default)]
pub(super) struct LaunchBuffers {
    pub results: Vec<u8>,
    memory: Vec<u8>,
    /// The size of each work-item's results, and the offset of each component in them.
    stride: usize,
    component_offsets: Vec<usize>,
}

/// The argument of a reference.
pub struct WorkItem<'a> {
    pub inputs: SnippetInputs,
    pub local_id: usize,
    pub group: &'a WorkGroup,
    /// `%item_memory`. The reference must write to it as the kernel does.
    pub memory: &'a mut [u64],
}

type InputGenerator = dyn Fn(&mut Random, usize, usize) -> Vec<SnippetInputs> + Send + Sync;
type Verifier = dyn Fn(&Test, &[WorkGroup]) -> TestResult + Send + Sync;

pub struct Snippet {
    label: String,
    text: String,
    scalar: Scalar,
    rule: Option<Rule>,
    /// Of each launch, before the limits of the device and the kernel apply.
    local_sizes: Vec<usize>,
    requirements: Vec<Requirement>,
    input_generator: Option<Box<InputGenerator>>,
    verifier: Box<Verifier>,
    library: Option<String>,
    spec_constants: Vec<(u32, Scalar, u64)>,
}

impl Snippet {
    /// A snippet whose results depend only on its inputs. Each value that `reference` returns is
    /// truncated to the type of its result.
    pub fn new(
        label: impl Into<String>,
        text: impl Into<String>,
        reference: impl Fn(SnippetInputs) -> Vec<u64> + Send + Sync + 'static,
    ) -> Self {
        Self::per_item(label, text, move |item| reference(item.inputs))
    }

    /// A snippet that accesses memory, or whose results depend on other work-items.
    pub fn per_item(
        label: impl Into<String>,
        text: impl Into<String>,
        reference: impl Fn(WorkItem) -> Vec<u64> + Send + Sync + 'static,
    ) -> Self {
        Self::with_verifier(label, text, move |t, groups| {
            groups.iter().try_for_each(|group| group.verify(t, &reference, |_, _| true))
        })
    }

    /// Like [`Snippet::new`], where `second_rule` governs the result components for which
    /// `is_under_second_rule(inputs, component_index)` is true.
    pub fn with_second_rule(
        label: impl Into<String>,
        text: impl Into<String>,
        reference: impl Fn(SnippetInputs) -> Vec<u64> + Send + Sync + 'static,
        second_rule: Rule,
        is_under_second_rule: impl Fn(SnippetInputs, usize) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self::with_verifier(label, text, move |t, groups| {
            let verify_components = |selects_second_rule: bool| {
                let is_selected =
                    |inputs, index| is_under_second_rule(inputs, index) == selects_second_rule;
                groups.iter().try_for_each(|group| {
                    group.verify(t, |item| reference(item.inputs), is_selected)
                })
            };
            verify_components(false)?;
            t.check_rule(second_rule.clone(), || verify_components(true))
        })
    }

    /// A snippet with several valid outcomes. `verifier` gets all work-groups of the launch.
    pub fn with_verifier(
        label: impl Into<String>,
        text: impl Into<String>,
        verifier: impl Fn(&Test, &[WorkGroup]) -> TestResult + Send + Sync + 'static,
    ) -> Self {
        Self {
            label: label.into(),
            text: text.into(),
            scalar: Scalar::U32,
            rule: None,
            local_sizes: vec![MAX_LOCAL_SIZE],
            requirements: Vec::new(),
            input_generator: None,
            verifier: Box::new(verifier),
            library: None,
            spec_constants: Vec::new(),
        }
    }

    /// Sets the type of the inputs and the memory. The default is `uint`.
    pub fn with_type(self, scalar: Scalar) -> Self {
        Self { scalar, ..self }.with_requirements(requirement::scalar(scalar))
    }

    pub fn with_requirements(
        mut self,
        requirements: impl IntoIterator<Item = Requirement>,
    ) -> Self {
        self.requirements.extend(requirements);
        self
    }

    /// Adds a launch with `local_size`. The snippet must not index a local array by `%lid`.
    pub fn with_additional_launch(mut self, local_size: usize) -> Self {
        self.local_sizes.push(local_size);
        self
    }

    /// `generate(random, group_index, local_size)` returns the inputs of a work-group.
    pub fn with_input_generator(
        self,
        generate: impl Fn(&mut Random, usize, usize) -> Vec<SnippetInputs> + Send + Sync + 'static,
    ) -> Self {
        Self { input_generator: Some(Box::new(generate)), ..self }
    }

    /// Adds the assembly `library` to a second module, which is linked with the first.
    pub fn with_library(self, library: impl Into<String>) -> Self {
        Self { library: Some(library.into()), ..self }
    }

    /// Sets a specialisation constant. No other snippet of the case may use `spec_id`.
    pub fn with_spec_constant(mut self, spec_id: u32, scalar: Scalar, bits: u64) -> Self {
        self.spec_constants.push((spec_id, scalar, bits));
        self
    }

    fn count_results(&self) -> usize {
        self.text.lines().filter(|line| line.trim_start().starts_with("=>")).count()
    }

    fn write_kernel(&self, text: &mut String) {
        let (label, ty) = (&self.label, self.scalar);
        let stride = self.count_results() * RESULT_SLOT_SIZE;
        let format_x = |name| format!("resize uint (OpCompositeExtract size_t @{name} 0)");
        let [gid, lid, group, n] =
            ["GlobalInvocationId", "LocalInvocationId", "WorkgroupId", "WorkgroupSize"]
                .map(format_x);
        let capability = if ty == Scalar::F16 { "OpCapability Float16" } else { "" };
        writeln!(
            text,
            "---\n{capability}
            OpEntryPoint Kernel %kernel \"k_{label}\"
            %kernel = OpFunction void None global*{ty} %inputs global*{ty} %memory global*uchar %results
            %entry:\n%gid = {gid}\n%lid = {lid}\n%group = {group}\n%n = {n}
            %in = at %inputs (OpIMul uint %gid #4)
            %a = load %in\n%b = load (at %in #1)\n%c = load (at %in #2)\n%d = load (at %in #3)
            %item_memory = at %memory (OpIMul uint %gid #{ELEMENTS_PER_ITEM})
            %group_memory = at %memory (OpIMul uint (OpISub uint %gid %lid) #{ELEMENTS_PER_ITEM})
            %slots = at %results (OpIMul uint %gid #{stride})"
        )
        .unwrap();
        let mut offsets = (0..).step_by(RESULT_SLOT_SIZE);
        for line in self.text.replace("$T", ty.c_name()).lines() {
            match line.trim_start().strip_prefix("=>") {
                Some(value) => {
                    writeln!(text, "put (at %slots #{}) ({value})", offsets.next().unwrap())
                }
                None => writeln!(text, "{line}"),
            }
            .unwrap();
        }
        *text += "OpReturn\nOpFunctionEnd\n";
    }

    /// The snippet's text, for a failure's message.
    fn format_listing(&self) -> String {
        let lines = self.text.lines().map(str::trim).filter(|line| !line.is_empty());
        lines.fold("snippet:".into(), |text, line| {
            text + "\n  " + &line.replace("$T", self.scalar.c_name())
        })
    }

    /// One integer in eight is a boundary value. Floats are normal.
    fn sample_input(&self, random: &mut Random) -> u64 {
        let (scalar, sign_bit) = (self.scalar, 1 << (self.scalar.bits() - 1));
        match random.random_range(0..8) {
            0 if !scalar.is_float() => {
                *[0, 1, sign_bit - 1, sign_bit, scalar.mask()].choose(random).unwrap()
            }
            _ => make_normal(scalar, random.next_u64()),
        }
    }

    fn launch(
        &self,
        t: &Test,
        program: &Program,
        result_types: &[Type],
        max_local_size: usize,
    ) -> Result<Vec<WorkGroup>, TestError> {
        let (scalar, kernel) = (self.scalar, program.create_kernel(&format!("k_{}", self.label))?);
        let (range, local_size) =
            groups::create_group_range(t, &kernel, GROUP_COUNT, &[max_local_size])?;
        let (mut random, item_count) = (t.create_rng(&self.label), range.count_work_items());
        let generate_inputs = |group_index| match &self.input_generator {
            Some(generate) => generate(&mut random, group_index, local_size),
            None => {
                (0..local_size).map(|_| [(); 4].map(|()| self.sample_input(&mut random))).collect()
            }
        };
        let inputs: Vec<_> = (0..GROUP_COUNT).flat_map(generate_inputs).collect();
        let initial_memory: Vec<_> = (0..item_count * ELEMENTS_PER_ITEM)
            .map(|_| make_normal(scalar, random.next_u64()))
            .collect();
        let stride = result_types.len() * RESULT_SLOT_SIZE;
        let input_buffer =
            t.create_input_buffer(&Elements::new(scalar, inputs.as_flattened()).bytes)?;
        let memory = t.create_inout_buffer(&Elements::new(scalar, &initial_memory).bytes)?;
        let results = t.create_output_buffer::<u8>(item_count * stride)?;
        t.launch(&kernel, range, &[&input_buffer, &memory, &results])?;

        let slots = result_types.iter().zip((0..).step_by(RESULT_SLOT_SIZE));
        let component_offsets = slots
            .flat_map(|(ty, start)| {
                (0..ty.width).map(move |index| start + index * ty.scalar.bytes())
            })
            .collect();
        let buffers = Rc::new(LaunchBuffers {
            memory: memory.read()?,
            results: results.read()?,
            stride,
            component_offsets,
        });
        let final_memory: Vec<_> = buffers.memory.chunks(scalar.bytes()).map(decode_bits).collect();
        let results = &buffers.results;
        let create_group = |index: usize| {
            let items = index * local_size..(index + 1) * local_size;
            let elements = items.start * ELEMENTS_PER_ITEM..items.end * ELEMENTS_PER_ITEM;
            WorkGroup {
                index,
                inputs: inputs[items.clone()].to_vec(),
                results: items
                    .map(|item| decode_results(&results[item * stride..], result_types))
                    .collect(),
                initial_memory: initial_memory[elements.clone()].to_vec(),
                final_memory: final_memory[elements].to_vec(),
                buffers: buffers.clone(),
                scalar,
                result_types: result_types
                    .iter()
                    .flat_map(|ty| vec![ty.scalar; ty.width])
                    .collect(),
            }
        };
        Ok((0..GROUP_COUNT).map(create_group).collect())
    }
}

/// The components of one work-item's results, whose slots are at the start of `bytes`.
fn decode_results(bytes: &[u8], types: &[Type]) -> Vec<u64> {
    let slots = bytes.chunks(RESULT_SLOT_SIZE).zip(types);
    slots
        .flat_map(|(slot, ty)| slot.chunks(ty.scalar.bytes()).take(ty.width).map(decode_bits))
        .collect()
}

/// Formats `values` as a list. The types in `scalars` repeat.
pub(super) fn format_values(scalars: &[Scalar], values: &[u64]) -> String {
    let values =
        scalars.iter().cycle().zip(values).map(|(&scalar, &bits)| format_value(scalar, bits));
    format!("{{{}}}", Vec::from_iter(values).join(", "))
}

impl WorkGroup {
    /// The offset of a work-item's result `component` in the buffer of results.
    pub(super) fn get_result_offset(&self, local_id: usize, component: usize) -> usize {
        let global_id = self.index * self.inputs.len() + local_id;
        global_id * self.buffers.stride + self.buffers.component_offsets[component]
    }

    /// Returns the expected `results` and `final_memory`.
    fn run_reference(&self, reference: impl Fn(WorkItem) -> Vec<u64>) -> (Vec<Vec<u64>>, Vec<u64>) {
        let mut group_memory = self.initial_memory.clone();
        let items = group_memory.chunks_mut(ELEMENTS_PER_ITEM).zip(&self.inputs).enumerate();
        let results = items.map(|(local_id, (memory, &inputs))| {
            let values = reference(WorkItem { inputs, local_id, group: self, memory });
            assert_eq!(values.len(), self.result_types.len(), "the reference's component count");
            values
                .iter()
                .zip(&self.result_types)
                .map(|(bits, scalar)| bits & scalar.mask())
                .collect()
        });
        (results.collect(), group_memory)
    }

    /// Compares the memory, and the result components for which `is_selected(inputs, index)` is true.
    fn verify(
        &self,
        t: &Test,
        reference: impl Fn(WorkItem) -> Vec<u64>,
        is_selected: impl Fn(SnippetInputs, usize) -> bool,
    ) -> TestResult {
        let (expected_results, expected_memory) = self.run_reference(reference);
        let format_inputs = |local_id: usize| format_values(&[self.scalar], &self.inputs[local_id]);
        let mismatches = expected_results.iter().enumerate().flat_map(|(local_id, components)| {
            let is_selected = &is_selected;
            let selected = (0..components.len())
                .filter(move |&index| is_selected(self.inputs[local_id], index));
            selected.map(move |index| {
                let label =
                    format!("result {index} of local ID {local_id} in work-group {}", self.index);
                let offset = self.get_result_offset(local_id, index);
                Mismatch::exactly(label, offset, self.result_types[index], components[index])
            })
        });
        failure_info::record_mismatches(&self.buffers.results, mismatches);
        t.expect_all(
            &format!("buffer results (work-group {})", self.index),
            expected_results.len(),
            |local_id| {
                let mut pairs =
                    self.results[local_id].iter().zip(&expected_results[local_id]).enumerate();
                pairs.all(|(index, (actual, expected))| {
                    actual == expected || !is_selected(self.inputs[local_id], index)
                })
            },
            |local_id| {
                let [actual, expected] = [&self.results, &expected_results]
                    .map(|results| format_values(&self.result_types, &results[local_id]));
                format!(
                    "got {actual}, expected {expected}, from inputs {}",
                    format_inputs(local_id)
                )
            },
        )?;
        let mismatches =
            (self.index * expected_memory.len()..).zip(&expected_memory).map(|(index, &bits)| {
                let label = format!("element {index} of buffer memory");
                Mismatch::exactly(label, index * self.scalar.bytes(), self.scalar, bits)
            });
        failure_info::record_mismatches(&self.buffers.memory, mismatches);
        t.expect_all(
            &format!("buffer memory (work-group {})", self.index),
            expected_memory.len(),
            |index| self.final_memory[index] == expected_memory[index],
            |index| {
                let [actual, expected] = [&self.final_memory, &expected_memory]
                    .map(|memory| format_value(self.scalar, memory[index]));
                let (local_id, element) = (index / ELEMENTS_PER_ITEM, index % ELEMENTS_PER_ITEM);
                format!(
                    "got {actual}, expected {expected}, in %item_memory[{element}] of local ID \
                     {local_id} with inputs {}",
                    format_inputs(local_id)
                )
            },
        )
    }
}

fn generate_source<'a>(snippets: impl IntoIterator<Item = &'a Snippet>) -> Source {
    let mut source = Source::default();
    for snippet in snippets {
        snippet.write_kernel(&mut source.text);
        source.constants.extend(&snippet.spec_constants);
        if let Some(library) = &snippet.library {
            writeln!(source.library.get_or_insert_default(), "---\n{library}").unwrap();
        }
    }
    source
}

/// The value of each of `subcases` is an index into `snippets`.
fn run_snippets(t: &mut Test, snippets: &[Snippet], subcases: &[Subcase<usize>]) -> TestResult {
    let source = generate_source(subcases.iter().map(|subcase| &snippets[**subcase]));
    let (program, module) = source.build(t)?;
    let mut remaining_types = &module.stored_types[..];
    t.run_subcases(subcases, |t, subcase| {
        let snippet = &snippets[**subcase];
        let result_types =
            remaining_types.split_off(..snippet.count_results()).expect("each result has a type");
        snippet.local_sizes.iter().try_for_each(|&local_size| {
            // Some drivers compile a kernel at its first launch with each local size.
            clvet_cl::heartbeat::add_code(size_of_val(&module.words[..]));
            let result =
                (snippet.verifier)(t, &snippet.launch(t, &program, result_types, local_size)?);
            result.map_err(|error| error.append_lines(&snippet.format_listing()))
        })
    })
}

impl SpirvTest for Snippet {
    fn label(&self) -> &str {
        &self.label
    }

    fn set_rule(&mut self, rule: Rule) {
        self.rule = Some(rule);
    }

    fn append_assembly(&mut self, lines: &str) {
        self.text += lines;
    }

    fn generate_sources(snippets: &[Self]) -> Vec<Source> {
        vec![generate_source(snippets)]
    }

    fn register(snippets: Vec<Self>, case: Declare, registry: &mut Registry) {
        let subcases = labelled(0..snippets.len(), |&index| snippets[index].label.clone())
            .with_rules(|&index| snippets[index].rule.clone())
            .with_requirements(|&index| snippets[index].requirements.clone());
        let case = case.cost(300 + 30 * snippets.len() as u32).batch(subcases);
        case.add(registry, move |t, subcases| run_snippets(t, &snippets, subcases));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use clvet_core::Scalar::*;

    #[test]
    fn result_types_follow_the_order_of_the_snippets() {
        let first = Snippet::new("first", "=> %a\n=> bool2:true", |_| Vec::new()).with_type(U8);
        let second = Snippet::new("second", "=> float3:1", |_| Vec::new());
        assert_eq!([first.count_results(), second.count_results()], [2, 1]);
        let module = crate::spirv::assemble(&generate_source([&first, &second]).text, 64).unwrap();
        assert_eq!(module.stored_types, [U8.times(1), U32.times(2), F32.times(3)]);
    }

    #[test]
    fn each_result_is_decoded_from_its_slot() {
        let mut bytes = [0xff; 3 * RESULT_SLOT_SIZE];
        bytes[..3].copy_from_slice(&[1, 2, 3]);
        bytes[RESULT_SLOT_SIZE..][..4].copy_from_slice(&0x0405u32.to_ne_bytes());
        assert_eq!(decode_results(&bytes, &[U8.times(3), U32.times(1)]), [1, 2, 3, 0x0405]);
    }

    #[test]
    fn the_reference_writes_its_own_memory_and_its_results_are_truncated() {
        let group = WorkGroup {
            index: 0,
            inputs: vec![[0x101; 4], [0x202; 4]],
            results: Vec::new(),
            initial_memory: vec![0; 2 * ELEMENTS_PER_ITEM],
            final_memory: Vec::new(),
            scalar: U32,
            result_types: vec![U8],
            buffers: Rc::default(),
        };
        let (results, memory) = group.run_reference(|item| {
            item.memory[item.local_id] = 7;
            vec![item.inputs[0]]
        });
        assert_eq!(results, [[1], [2]]);
        let written = (0..memory.len()).filter(|&index| memory[index] == 7);
        assert_eq!(Vec::from_iter(written), [0, ELEMENTS_PER_ITEM + 1]);
    }

    #[test]
    fn values_are_formatted_with_their_types() {
        assert_eq!(
            format_values(&[I8, F16], &[0xff, 0x3c00, 1]),
            "{-1 [0xff], 1.0 [0x3c00], 1 [0x01]}"
        );
    }
}
