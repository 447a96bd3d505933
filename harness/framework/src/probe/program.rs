//! The source of a program of probes. Those without a kernel of their own share one.

use super::builder::{ALIGNMENT, Probe, ProbeBuilder};
use crate::prelude::*;
use crate::source::{format_kernel, format_lines, format_pragmas};
use std::collections::HashSet;

const BUFFER_PARAMETERS: &str = "global const uchar *inputs, global uchar *results";

/// A probe, generated for each work-item.
pub(crate) struct GeneratedProbe<'a> {
    pub subcase: Subcase<'a, Probe>,
    pub items: Vec<ProbeBuilder>,
}

impl GeneratedProbe<'_> {
    /// The first work-item, whose code and layout all work-items share.
    pub fn first_item(&self) -> &ProbeBuilder {
        &self.items[0]
    }

    /// The size of each work-item's inputs.
    pub fn input_stride(&self) -> usize {
        self.first_item().inputs.len().max(1).next_multiple_of(ALIGNMENT)
    }

    /// The size of each work-item's results, including at least one guard byte.
    pub fn result_stride(&self) -> usize {
        (self.first_item().result_size + 1).next_multiple_of(ALIGNMENT)
    }
}

/// The probes of one kernel. Their regions of both buffers are consecutive, in this order.
pub(crate) struct ProbeKernel<'a> {
    pub probes: Vec<GeneratedProbe<'a>>,
    subcases: Vec<Subcase<'a, Probe>>,
}

impl<'a> AsRef<[Subcase<'a, Probe>]> for ProbeKernel<'a> {
    fn as_ref(&self) -> &[Subcase<'a, Probe>] {
        &self.subcases
    }
}

/// Puts the probes that can share a kernel in the first, and each other probe in its own.
pub(crate) fn assign_kernels<'a>(
    probes: impl Iterator<Item = GeneratedProbe<'a>>,
) -> Vec<ProbeKernel<'a>> {
    let (separate, fused): (Vec<_>, _) =
        probes.partition(|probe| probe.first_item().has_own_kernel);
    let groups = std::iter::once(fused).chain(separate.into_iter().map(|probe| vec![probe]));
    let create_kernel = |probes: Vec<GeneratedProbe<'a>>| ProbeKernel {
        subcases: probes.iter().map(|probe| probe.subcase).collect(),
        probes,
    };
    groups.filter(|group| !group.is_empty()).map(create_kernel).collect()
}

impl ProbeKernel<'_> {
    pub fn format_name(&self) -> String {
        match &self.probes[0] {
            probe if probe.first_item().has_own_kernel => format!("probe_{}", probe.subcase.label),
            _ => "fused".into(),
        }
    }

    fn format_source(&self) -> String {
        let (name, probe) = (self.format_name(), &self.probes[0]);
        if probe.first_item().has_own_kernel {
            let extra_parameters = probe.first_item().parameters.iter();
            let parameters = extra_parameters
                .fold(BUFFER_PARAMETERS.into(), |list: String, next| {
                    format!("{list}, {}", next.declaration)
                });
            let prologue = [
                format!("inputs += get_global_id(0) * {};", probe.input_stride()),
                format!("results += get_global_id(0) * {};", probe.result_stride()),
            ];
            let body = format_lines(1, prologue) + &probe.first_item().body;
            return format_kernel(&name, &parameters, &body);
        }
        let mut statements = vec!["size_t item = get_global_id(0);".to_owned()];
        let (mut functions, mut input_offset, mut result_offset) = (String::new(), 0, 0);
        for probe in &self.probes {
            let (label, body) = (probe.subcase.label, &probe.first_item().body);
            let (input_stride, result_stride) = (probe.input_stride(), probe.result_stride());
            functions += &format!("void probe_{label}({BUFFER_PARAMETERS}) {{\n{body}}}\n");
            statements.push(format!(
                "probe_{label}(inputs + {input_offset} + item * {input_stride}, \
                 results + {result_offset} + item * {result_stride});"
            ));
            input_offset += probe.items.len() * input_stride;
            result_offset += probe.items.len() * result_stride;
        }
        functions + &format_kernel(&name, BUFFER_PARAMETERS, &format_lines(1, statements))
    }
}

/// Formats the program of `kernels`, with the pragmas for `optional_scalars`.
pub(crate) fn format_program(
    optional_scalars: impl IntoIterator<Item = Scalar>,
    kernels: &[ProbeKernel],
) -> String {
    let mut emitted = HashSet::new();
    let probes = kernels.iter().flat_map(|kernel| &kernel.probes);
    let definitions = probes
        .flat_map(|probe| &probe.first_item().definitions)
        .filter(|&definition| !definition.is_empty() && emitted.insert(definition));
    let preamble = format_pragmas(optional_scalars) + &format_lines(0, definitions);
    preamble + &String::from_iter(kernels.iter().map(ProbeKernel::format_source))
}

#[cfg(test)]
pub(crate) mod tests {
    use super::super::builder::create_probe;
    use super::*;

    /// Generates `probe` for two work-items.
    pub fn generate_probe<'a>(label: &'a str, probe: &'a Probe) -> GeneratedProbe<'a> {
        let generate_item = |index| {
            let mut builder =
                ProbeBuilder::new(label, index, Depth::Quick, |label| Random::new(1, label));
            probe(&mut builder);
            builder
        };
        let subcase = Subcase { index: 0, label, value: probe };
        GeneratedProbe { subcase, items: (0..2).map(generate_item).collect() }
    }

    #[test]
    fn fused_probes_precede_separate_kernels_and_share_definitions() {
        let fused = create_probe(|builder| {
            builder.add_definition("#define ONE 1");
            builder.expect_int("ONE", 1);
        });
        let separate = create_probe(|builder| builder.add_value_argument("char c".into(), vec![7]));
        let probes = [("s", &separate), ("a", &fused), ("b", &fused)];
        let kernels =
            assign_kernels(probes.into_iter().map(|(label, probe)| generate_probe(label, probe)));
        assert_eq!(
            format_program([], &kernels),
            "#define ONE 1
void probe_a(global const uchar *inputs, global uchar *results) {
  *(global int *)(results + 0) = (ONE);
}
void probe_b(global const uchar *inputs, global uchar *results) {
  *(global int *)(results + 0) = (ONE);
}
kernel void fused(global const uchar *inputs, global uchar *results) {
  size_t item = get_global_id(0);
  probe_a(inputs + 0 + item * 128, results + 0 + item * 128);
  probe_b(inputs + 256 + item * 128, results + 256 + item * 128);
}
kernel void probe_s(global const uchar *inputs, global uchar *results, char c) {
  inputs += get_global_id(0) * 128;
  results += get_global_id(0) * 128;
}
"
        );
    }
}
