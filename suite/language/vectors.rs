//! Vector literals, and the reading and writing of components.

use super::{LANGUAGE_COMPONENT_READ, LANGUAGE_COMPONENT_WRITE, LANGUAGE_VECTOR_LITERAL};
use clvet_framework::prelude::*;
use clvet_framework::probe::{BuildMode, Probe, ProbeBuilder, ProbeRunner, Variable, create_probe};

rules! {
    /// Vector literals and selections construct, read and write exactly the components that they
    /// name.
    LANGUAGE_VECTOR_COMPONENTS: c("vector-components", V1_0);
}

/// Generates the code for one topic and one vector type.
pub type Topic = fn(&mut ProbeBuilder, Type);

/// Each topic at each vector width, with operands that are loaded and with ones that fold.
pub fn declare_topics(
    registry: &mut Registry,
    case: impl Fn(&str) -> Declare,
    topics: &[(&'static str, Topic, Rule)],
    applies: impl Fn(&str, Scalar) -> bool,
) {
    for scalar in Scalar::ALL {
        let topics = topics.iter().filter(|(name, ..)| applies(name, scalar));
        let probes = named(topics.map(|(name, topic, rule)| (*name, (*topic, rule))))
            .with_rules(|&(_, rule)| rule.clone())
            .cross(widths().filter(|&width| width > 1))
            .cross(named([("loaded", false), ("folded", true)]))
            .map(|(((topic, _), width), is_folded)| {
                create_probe(move |builder| {
                    if is_folded {
                        builder.enable_folding();
                    }
                    topic(builder, scalar.times(width));
                })
            });
        let case = case(scalar.label())
            .requires([requirement::compiler()])
            .requires(requirement::scalar(scalar));
        case.cost(1000).batch(probes).add(registry, |t, subcases: &[Subcase<Probe>]| {
            ProbeRunner::new(t, BuildMode::Optimized)
                .with_work_size(8, t.depth().select(1, 4, 4))
                .run(t, subcases)
        });
    }
}

fn declare_cases(registry: &mut Registry) {
    let topics: [(_, Topic, _); 4] = [
        ("literal", literals, LANGUAGE_VECTOR_LITERAL),
        ("read", reads, LANGUAGE_COMPONENT_READ),
        ("write", writes, LANGUAGE_COMPONENT_WRITE),
        ("store", stores, LANGUAGE_COMPONENT_WRITE),
    ];
    let case = |name: &str| Declare::new(module_path!(), name, LANGUAGE_VECTOR_COMPONENTS);
    // Writing a component is the same work for a signed type as for the unsigned one.
    declare_topics(registry, case, &topics, |topic, scalar| {
        matches!(topic, "literal" | "read") || scalar != scalar.unsigned()
    });
}
register_table!(declare_cases);

/// Every sequence of vector widths whose sum is `total`.
fn list_compositions(total: usize) -> Vec<Vec<usize>> {
    let mut results = vec![vec![Vec::new()]];
    for sum in 1..=total {
        let last_widths = WIDTHS.into_iter().filter(|&last| last <= sum);
        let extend = |last: usize| {
            results[sum - last].iter().map(move |prefix| [prefix, &[last][..]].concat())
        };
        results.push(last_widths.flat_map(extend).collect());
    }
    results.swap_remove(total)
}

fn literals(builder: &mut ProbeBuilder, ty: Type) {
    static COMPOSITIONS_OF_16: std::sync::LazyLock<Vec<Vec<usize>>> =
        std::sync::LazyLock::new(|| list_compositions(16));
    let mut forms = match ty.width {
        16 => (0..200)
            .map(|_| COMPOSITIONS_OF_16.choose(&mut builder.code_rng).unwrap().clone())
            .collect(),
        width => list_compositions(width),
    };
    builder.code_rng.shuffle(&mut forms);
    forms.truncate(builder.depth.select(if ty.width > 4 { 4 } else { 8 }, 200, 200));
    if ty.width > 4 {
        forms.extend([vec![1; ty.width], vec![ty.width / 2; 2]]);
    }
    let mut operands: Vec<Variable> = Vec::new();
    for form in forms {
        let (mut names, mut components) = (Vec::new(), Vec::new());
        for width in form {
            let is_unused = |v: &Variable| v.ty.width == width && !names.contains(&v.to_string());
            let index = operands.iter().position(is_unused).unwrap_or_else(|| {
                operands.push(builder.declare_random(ty.scalar.times(width)));
                operands.len() - 1
            });
            names.push(operands[index].to_string());
            components.extend(&operands[index].components);
        }
        builder.expect(ty, format_args!("({ty})({})", names.join(", ")), &components);
    }
    let scalar_operand = builder.declare_random(ty.scalar.times(1));
    builder.expect(
        ty,
        format_args!("({ty})({scalar_operand})"),
        &scalar_operand.components.repeat(ty.width),
    );
}

/// A swizzle: the suffix that selects components of a vector.
#[derive(Clone)]
struct Swizzle {
    text: String,
    /// A vector of three has an undefined component 3.
    components: Vec<usize>,
}

impl Swizzle {
    /// Names the components with `xyzw` if possible, `S` or `builder`, as `style` selects.
    fn from_indices(components: Vec<usize>, style: usize) -> Self {
        let digits: String = components.iter().map(|component| format!("{component:x}")).collect();
        let text = match style % 3 {
            0 if components.iter().all(|&component| component < 4) => {
                components.iter().map(|&component| &"xyzw"[component..=component]).collect()
            }
            1 => format!("S{}", digits.to_uppercase()),
            _ => format!("s{digits}"),
        };
        Self { text: format!(".{text}"), components }
    }

    fn list_halves(width: usize) -> [Self; 4] {
        let half = width.div_ceil(2);
        [(".lo", 0, 1), (".hi", half, 1), (".even", 0, 2), (".odd", 1, 2)].map(
            |(text, first, step)| Self {
                text: text.into(),
                components: (first..).step_by(step).take(half).collect(),
            },
        )
    }

    fn compose(&self, inner: &Self) -> Self {
        let components =
            inner.components.iter().map(|&component| self.components[component]).collect();
        Self { text: format!("{}{}", self.text, inner.text), components }
    }

    /// A selection of `count` out of `width` components.
    fn sample(random: &mut Random, width: usize, count: usize, allows_repeats: bool) -> Self {
        let mut components: Vec<_> = (0..width).collect();
        if allows_repeats {
            components = (0..count).map(|_| random.random_range(0..width)).collect();
        }
        random.shuffle(&mut components);
        components.truncate(count);
        Self::from_indices(components, random.random_range(0..3))
    }

    /// The halves, halves of halves, random swizzles of each size, and nested swizzles.
    fn generate_swizzles(
        builder: &mut ProbeBuilder,
        width: usize,
        allows_repeats: bool,
    ) -> Vec<Self> {
        let mut results = Self::list_halves(width).to_vec();
        for _ in 0..builder.depth.select(1, 12, 12) {
            for count in WIDTHS.into_iter().filter(|&count| allows_repeats || count <= width) {
                results.push(Self::sample(&mut builder.code_rng, width, count, allows_repeats));
            }
            let outer = Self::sample(&mut builder.code_rng, width, width, allows_repeats);
            results.push(outer.compose(&Self::sample(
                &mut builder.code_rng,
                width,
                2,
                allows_repeats,
            )));
            if width > 3 {
                let outer = results[..4].choose(&mut builder.code_rng).unwrap();
                results.push(
                    outer.compose(
                        Self::list_halves(width / 2).choose(&mut builder.code_rng).unwrap(),
                    ),
                );
            }
        }
        results
    }
}

/// Any components can be read, in any order and any number of times.
fn reads(builder: &mut ProbeBuilder, ty: Type) {
    let vector = builder.declare_random(ty);
    let singles =
        (0..ty.width).map(|component| Swizzle::from_indices(vec![component], component + ty.width));
    for Swizzle { text, components } in
        singles.chain(Swizzle::generate_swizzles(builder, ty.width, true))
    {
        let defined: Vec<_> =
            components.iter().map_while(|&index| vector.components.get(index).copied()).collect();
        builder.expect(ty.scalar.times(components.len()), format_args!("{vector}{text}"), &defined);
    }
}

/// Assigns to each selection of the vector `lvalue`, whose other components must not change.
fn assign_swizzles(builder: &mut ProbeBuilder, ty: Type, lvalue: &str, swizzles: Vec<Swizzle>) {
    let start = builder.declare_random(ty);
    let mut expected = start.components.clone();
    builder.add_line(format_args!("{lvalue} = {start};"));
    for Swizzle { text, components } in swizzles {
        let assigned = builder.declare_random(ty.scalar.times(components.len()));
        builder.add_line(format_args!("{lvalue}{text} = {assigned};"));
        for (&index, &value) in
            components.iter().zip(&assigned.components).filter(|(index, _)| **index < ty.width)
        {
            expected[index] = value;
        }
        builder.expect(ty, lvalue, &expected);
    }
}

fn writes(builder: &mut ProbeBuilder, ty: Type) {
    builder.add_line(format_args!("{ty} target;"));
    let swizzles = Swizzle::generate_swizzles(builder, ty.width, false);
    assign_swizzles(builder, ty, "target", swizzles);
}

/// The same in global memory, where the neighbours of the vector must not change either.
fn stores(builder: &mut ProbeBuilder, ty: Type) {
    let (memory, neighbour) =
        (builder.allocate_scratch(ty, 3 * ty.bytes()), builder.declare_random(ty));
    builder.add_line(format_args!("volatile global {ty} *row = {memory};"));
    builder.add_line(format_args!("row[0] = {neighbour}; row[2] = {neighbour};"));
    let mut swizzles = Swizzle::generate_swizzles(builder, ty.width, false);
    builder.code_rng.shuffle(&mut swizzles);
    swizzles.truncate(builder.depth.select(3, 40, 40));
    assign_swizzles(builder, ty, "row[1]", swizzles);
    builder.expect(ty, "row[0]", &neighbour.components);
    builder.expect(ty, "row[2]", &neighbour.components);
}
