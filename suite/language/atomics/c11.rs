//! The C11 atomic functions, with each type, address space, order and scope.

use clvet_framework::groups;
use clvet_framework::language::atomics::{
    AtomicCall, Effect, LARGE_GROUP_COUNT, LOCAL_SIZE, OBJECT_COUNT, ObjectKind, ObjectSpace,
    SMALL_GROUP_COUNT, Sharing, run_atomic_calls,
};
use clvet_framework::ordering::{Order, Scope};
use clvet_framework::prelude::*;
use clvet_oracle::serial::Update::*;

rules! {
    /// After `atomic_init`, the object holds the given value.
    ATOMIC_INIT: c("the-atomic_init-function", V2_0);
    /// `atomic_store` replaces the whole value indivisibly, so a later load returns a value that
    /// some work-item stored.
    ATOMIC_STORE: c("atomic_store", V2_0);
    /// `atomic_load` returns the value of the object and leaves it unchanged.
    ATOMIC_LOAD: c("atomic_load", V2_0);
    /// `atomic_exchange` stores its operand and returns the previous value as one indivisible step
    /// within its scope.
    ATOMIC_EXCHANGE: c("atomic_exchange", V2_0);
    /// A compare-and-exchange indivisibly stores `desired` and returns true if the object equals
    /// `*expected`, and otherwise copies the object to `*expected`; only the weak form may fail for
    /// equal values.
    ATOMIC_COMPARE_EXCHANGE: c("atomic_compare_exchange", V2_0);
    /// A compare-and-exchange works with `expected` in global or local memory as it does with
    /// `expected` in private memory.
    ATOMIC_EXPECTED_IN_ANY_SPACE: c("atomic_compare_exchange", V2_0);
    /// Each `atomic_fetch_` function applies its operation, with wraparound, and returns the
    /// previous value as one indivisible step within its scope.
    ATOMIC_FETCH: c("atomic_fetch_key", V2_0);
    /// `atomic_flag_test_and_set` sets the flag and returns its previous state as one indivisible
    /// step within its scope.
    ATOMIC_FLAG_TEST_AND_SET: c("atomic_flag_test_and_set", V2_0);
    /// After `atomic_flag_clear`, the flag is clear.
    ATOMIC_FLAG_CLEAR: c("atomic_flag_clear", V2_0);
    /// With `memory_scope_device`, the operations of all work-groups on an object take effect in
    /// one serial order.
    ATOMIC_DEVICE_SCOPE: c("memory-scope", V2_0);
    /// An atomic object at program scope starts with the value of `ATOMIC_VAR_INIT`, clear with
    /// `ATOMIC_FLAG_INIT`, or zero without an initializer.
    ATOMIC_STATIC_INITIALIZER: c("the-atomic_var_init-macro", V2_0);
}

#[derive(Clone, Copy)]
struct Function {
    /// The function's name without `atomic_`.
    operation: &'static str,
    effect: Effect,
}

const fn define_function(operation: &'static str, effect: Effect) -> Function {
    Function { operation, effect }
}

const FUNCTIONS: [Function; 15] = [
    define_function("init", Effect::Store),
    define_function("store", Effect::Store),
    define_function("load", Effect::Load),
    define_function("exchange", Effect::Update(Exchange)),
    define_function("compare_exchange_strong", Effect::CompareExchange { may_fail: false }),
    define_function("compare_exchange_weak", Effect::CompareExchange { may_fail: true }),
    define_function("fetch_add", Effect::Update(Add)),
    define_function("fetch_sub", Effect::Update(Sub)),
    define_function("fetch_and", Effect::Update(And)),
    define_function("fetch_or", Effect::Update(Or)),
    define_function("fetch_xor", Effect::Update(Xor)),
    define_function("fetch_min", Effect::Update(Min)),
    define_function("fetch_max", Effect::Update(Max)),
    define_function("flag_test_and_set", Effect::Update(Or)),
    define_function("flag_clear", Effect::Store),
];

/// The type of an object's value.
#[derive(Clone, Copy)]
enum ValueType {
    Fixed(Scalar),
    /// As wide as an address: its name, and whether it is signed.
    Address(&'static str, bool),
}

const INT: ValueType = ValueType::Fixed(Scalar::I32);
const UINT: ValueType = ValueType::Fixed(Scalar::U32);
const ULONG: ValueType = ValueType::Fixed(Scalar::U64);

impl ValueType {
    fn get_requirement(self) -> Option<Requirement> {
        let has_64_bit_atomics = |device: &Device| {
            device.has_extension("cl_khr_int64_base_atomics")
                && device.has_extension("cl_khr_int64_extended_atomics")
        };
        match self {
            Self::Fixed(scalar) if scalar.bytes() <= 4 => None,
            Self::Fixed(_) => Some(Requirement::new("64-bit atomic types", move |device| {
                Ok(has_64_bit_atomics(device))
            })),
            Self::Address(..) => {
                Some(Requirement::new("atomic types as wide as an address", move |device| {
                    Ok(has_64_bit_atomics(device)
                        || device.get_info(CL_DEVICE_ADDRESS_BITS).read_value::<u32>()? == 32)
                }))
            }
        }
    }

    fn resolve(self, device: &Device) -> Result<(Scalar, &'static str), TestError> {
        let (name, is_signed) = match self {
            Self::Fixed(scalar) => return Ok((scalar, scalar.c_name())),
            Self::Address(name, is_signed) => (name, is_signed),
        };
        let is_64_bit = device.get_info(CL_DEVICE_ADDRESS_BITS).read_value::<u32>()? == 64;
        let scalar = if is_64_bit { Scalar::U64 } else { Scalar::U32 };
        Ok((if is_signed { scalar.signed() } else { scalar }, name))
    }
}

/// The trailing `order` and `scope` arguments of a call. They default to `seq_cst` and `device`.
#[derive(Clone, Copy, PartialEq)]
struct Ordering(Option<Order>, Option<Scope>);

const IMPLICIT: Ordering = Ordering(None, None);
/// The only ordering that every device supports.
const WEAKEST: Ordering = Ordering(Some(Order::Relaxed), Some(Scope::WorkGroup));

impl Ordering {
    fn list_requirements(self) -> impl Iterator<Item = Requirement> {
        let order = self.0.unwrap_or(Order::SeqCst);
        order.requirement().into_iter().chain(self.1.unwrap_or(Scope::Device).requirement())
    }

    /// The valid `failure` orders of a comparison, from the strongest.
    fn get_failure_orders(self) -> &'static [Order] {
        match self.0 {
            Some(Order::SeqCst) => &[Order::SeqCst, Order::Acquire, Order::Relaxed],
            Some(Order::Acquire | Order::AcqRel) => &[Order::Acquire, Order::Relaxed],
            _ => &[Order::Relaxed],
        }
    }
}

/// One overload with its arguments.
#[derive(Clone, Copy)]
struct Invocation {
    value_type: ValueType,
    space: ObjectSpace,
    ordering: Ordering,
    /// The address space of a comparison's `expected` argument, if it is not private.
    expected_space: Option<ObjectSpace>,
}

#[derive(Clone, Copy)]
enum Variation {
    /// With the weakest and the implicit ordering, and at greater depths with all.
    Overload(ValueType, ObjectSpace),
    /// On a few overloads.
    Ordering(Ordering),
    Expected(ObjectSpace),
}

impl Function {
    fn get_rule(self) -> Rule {
        match self.operation {
            "init" => ATOMIC_INIT,
            "store" => ATOMIC_STORE,
            "load" => ATOMIC_LOAD,
            "exchange" => ATOMIC_EXCHANGE,
            "flag_test_and_set" => ATOMIC_FLAG_TEST_AND_SET,
            "flag_clear" => ATOMIC_FLAG_CLEAR,
            _ if self.is_compare_exchange() => ATOMIC_COMPARE_EXCHANGE,
            _ => ATOMIC_FETCH,
        }
    }

    fn is_flag(self) -> bool {
        self.operation.starts_with("flag")
    }

    fn is_compare_exchange(self) -> bool {
        matches!(self.effect, Effect::CompareExchange { .. })
    }

    fn list_value_types(self) -> ParamSet<ValueType> {
        use Scalar::*;
        if self.is_flag() {
            return named([("flag", UINT)]);
        }
        let names =
            [("intptr_t", true), ("uintptr_t", false), ("size_t", false), ("ptrdiff_t", true)];
        scalars([I32, U32, I64, U64, F32, F64])
            .filter(|scalar| !scalar.is_float() || !self.operation.starts_with("fetch"))
            .map(ValueType::Fixed)
            .chain(named(
                names.map(|(name, is_signed)| (name, ValueType::Address(name, is_signed))),
            ))
            .with_requirements(|value_type| value_type.get_requirement())
    }

    fn list_orders(self) -> Vec<Order> {
        let invalid_orders: &[Order] = match self.effect {
            _ if self.operation == "init" => &Order::ALL,
            Effect::Store => &[Order::Acquire, Order::AcqRel],
            Effect::Load => &[Order::Release, Order::AcqRel],
            _ => &[],
        };
        Order::ALL.into_iter().filter(|order| !invalid_orders.contains(order)).collect()
    }

    fn list_subcases(self) -> ParamSet<Variation> {
        let spaces = variants(ObjectSpace::ALL).with_requirements(|space| {
            space.is_generic().then(|| requirement::c2_feature("__opencl_c_generic_address_space"))
        });
        let scopes = named([("no_scope", None)]).chain(variants(Scope::ALL).map(Some));
        let orderings = variants(self.list_orders())
            .cross(scopes)
            .map(|(order, scope)| Ordering(Some(order), scope));
        let orderings = orderings.with_requirements(|ordering| ordering.list_requirements());
        let overloads = self.list_value_types().cross(spaces);
        let overloads = overloads.map(|(value_type, space)| Variation::Overload(value_type, space));
        overloads.chain(orderings.map(Variation::Ordering))
    }

    fn list_invocations(self, subcase: Variation, depth: Depth) -> Vec<Invocation> {
        let selected_overloads =
            [(INT, ObjectSpace::GLOBAL), (UINT, ObjectSpace::LOCAL), (ULONG, ObjectSpace::GLOBAL)];
        let selected_overloads =
            &selected_overloads[..if self.is_flag() || depth == Depth::Quick { 2 } else { 3 }];
        let mut orderings =
            if self.operation == "init" { vec![WEAKEST] } else { vec![WEAKEST, IMPLICIT] };
        let (overloads, expected_space) = match subcase {
            Variation::Overload(value_type, space) => {
                if matches!(value_type, ValueType::Address(..)) && depth == Depth::Quick {
                    orderings.truncate(1);
                }
                let scopes = Scope::ALL.map(Some).into_iter().chain([None]);
                let all = scopes.flat_map(|scope| {
                    self.list_orders().into_iter().map(move |order| Ordering(Some(order), scope))
                });
                orderings
                    .extend(all.filter(|&ordering| depth != Depth::Quick && ordering != WEAKEST));
                (&[(value_type, space)][..], None)
            }
            Variation::Ordering(ordering) => {
                orderings = vec![ordering];
                (selected_overloads, None)
            }
            Variation::Expected(space) => (selected_overloads, Some(space)),
        };
        let list_invocations = |ordering| {
            overloads.iter().map(move |&(value_type, space)| Invocation {
                value_type,
                space,
                ordering,
                expected_space,
            })
        };
        orderings.into_iter().flat_map(list_invocations).collect()
    }

    /// `call_index` selects the `failure` order of a comparison.
    fn format_statement(
        self,
        Invocation { ordering, expected_space, .. }: Invocation,
        type_name: &str,
        call_index: usize,
    ) -> String {
        let failure = self.is_compare_exchange().then(|| {
            ordering.get_failure_orders()[call_index % ordering.get_failure_orders().len()]
        });
        let orders = ordering.0.into_iter().flat_map(|order| [Some(order), failure]).flatten();
        let ordering_arguments: String = orders.map(|order| format!(", {order}")).collect();
        let ordering_arguments =
            ordering_arguments + &ordering.1.map(|scope| format!(", {scope}")).unwrap_or_default();
        let suffix = if ordering == IMPLICIT { "" } else { "_explicit" };
        let call = |arguments: &str| {
            format!("atomic_{}{suffix}(object{arguments}{ordering_arguments})", self.operation)
        };
        let scope = ordering.1.unwrap_or(Scope::Device);
        let load = format!("found = atomic_load_explicit(object, memory_order_relaxed, {scope});");
        match (self.operation, self.effect) {
            ("init", _) => format!("atomic_init(object, operand); {load}"),
            ("flag_clear", _) => format!("{};", call("")),
            ("flag_test_and_set", _) | (_, Effect::Load) => format!("found = {};", call("")),
            (_, Effect::Store) => format!("{}; {load}", call(", operand")),
            ("fetch_add" | "fetch_sub", _) if type_name.ends_with("intptr_t") => {
                format!("found = {};", call(", (ptrdiff_t)operand"))
            }
            (_, Effect::Update(_)) => format!("found = {};", call(", operand")),
            _ => {
                let Some(space) = expected_space else {
                    return format!("bool stored = {};", call(", &found, operand"));
                };
                let slot = if space.is_local() { "spare#[me]" } else { "*result" };
                let call = call(&format!(", &{slot}, operand"));
                format!("{slot} = found; bool stored = {call}; found = {slot};")
            }
        }
    }

    /// The calls for those of `invocations` that the device supports.
    fn list_calls(
        self,
        t: &Test,
        invocations: Vec<Invocation>,
    ) -> Result<Vec<AtomicCall>, TestError> {
        let mut calls = Vec::new();
        'invocations: for (call_index, invocation) in invocations.into_iter().enumerate() {
            let Invocation { value_type, space, ordering, expected_space } = invocation;
            for requirement in ordering.list_requirements().chain(value_type.get_requirement()) {
                if !t.is_supported(requirement)? {
                    continue 'invocations;
                }
            }
            let (scalar, type_name) = value_type.resolve(t.device())?;
            let has_local_expected = expected_space == Some(ObjectSpace::LOCAL);
            calls.push(AtomicCall {
                effect: self.effect,
                object_kind: if self.is_flag() { ObjectKind::Flag } else { ObjectKind::Atomic },
                scalar,
                type_name,
                space,
                sharing: match ordering.1 {
                    _ if self.operation == "init" => Sharing::WorkItem,
                    Some(Scope::SubGroup) => Sharing::SubGroup,
                    scope if space.is_local() || scope == Some(Scope::WorkGroup) => {
                        Sharing::WorkGroup
                    }
                    _ => Sharing::Device,
                },
                is_uniform: ordering == IMPLICIT,
                statement: self.format_statement(invocation, type_name, call_index),
                declaration: if has_local_expected {
                    format!("local {type_name} spare#[{LOCAL_SIZE}];")
                } else {
                    String::new()
                },
            });
        }
        Ok(calls)
    }
}

register_table!(|registry| {
    for function in FUNCTIONS {
        Declare::new(module_path!(), function.operation, function.get_rule())
            .requires([
                requirement::compiler(),
                groups::memory_model(),
                requirement::local_memory(8192),
                requirement::group_size(OBJECT_COUNT),
            ])
            .cost(1000)
            .batch(function.list_subcases())
            .add(registry, move |t, subcases| {
                run_atomic_calls(t, subcases, SMALL_GROUP_COUNT, |t, &subcase| {
                    function.list_calls(t, function.list_invocations(subcase, t.depth()))
                })
            });
    }
});

/// Runs overloads that cl_ext_float_atomics adds, each given by its name without `atomic_`. A large
/// `group_count` uses the one ordering that makes work-groups contend, and a small one uses each
/// form of the call.
pub fn run_float_overloads(
    t: &mut Test,
    subcases: &[Subcase<(&'static str, Scalar, ObjectSpace)>],
    group_count: usize,
) -> TestResult {
    run_atomic_calls(t, subcases, group_count, |t, &(operation, scalar, space)| {
        let function = FUNCTIONS
            .into_iter()
            .find(|function| function.operation == operation)
            .expect("FUNCTIONS lists the operation");
        let value_type = ValueType::Fixed(scalar);
        let with_ordering =
            |ordering| Invocation { value_type, space, ordering, expected_space: None };
        if group_count == LARGE_GROUP_COUNT {
            let ordering = Ordering(Some(Order::Relaxed), Some(Scope::Device));
            return function.list_calls(t, vec![with_ordering(ordering)]);
        }
        let mut invocations =
            function.list_invocations(Variation::Overload(value_type, space), t.depth());
        invocations.push(with_ordering(Ordering(Some(Order::SeqCst), None)));
        function.list_calls(t, invocations)
    })
}

fn expected_value(t: &mut Test, subcases: &[Subcase<(Function, ObjectSpace)>]) -> TestResult {
    run_atomic_calls(t, subcases, SMALL_GROUP_COUNT, |t, &(function, space)| {
        function.list_calls(t, function.list_invocations(Variation::Expected(space), t.depth()))
    })
}
register!(
    expected_value,
    rule: ATOMIC_EXPECTED_IN_ANY_SPACE,
    requires: [
        requirement::compiler(),
        groups::memory_model(),
        requirement::local_memory(8192),
        requirement::group_size(OBJECT_COUNT),
    ],
    batch: labelled(FUNCTIONS, |function| function.operation.into())
        .filter(|function| function.is_compare_exchange())
        .cross(variants([ObjectSpace::GLOBAL, ObjectSpace::LOCAL])),
);

fn across_groups(t: &mut Test, subcases: &[Subcase<(Function, ValueType)>]) -> TestResult {
    run_atomic_calls(t, subcases, LARGE_GROUP_COUNT, |t, &(function, value_type)| {
        let ordering = Ordering(Some(Order::Relaxed), Some(Scope::Device));
        function.list_calls(
            t,
            vec![Invocation {
                value_type,
                space: ObjectSpace::GLOBAL,
                ordering,
                expected_space: None,
            }],
        )
    })
}
register!(
    across_groups,
    rule: ATOMIC_DEVICE_SCOPE,
    requires: [requirement::compiler(), groups::memory_model(), requirement::group_size(OBJECT_COUNT)]
        .into_iter()
        .chain(Scope::Device.requirement()),
    batch: labelled(FUNCTIONS, |function| function.operation.into())
        .filter(|function| !matches!(function.operation, "init" | "load"))
        .cross(
            named([("u32", UINT), ("u64", ULONG)])
                .with_requirements(|value_type| value_type.get_requirement()),
        )
        .filter(|(function, value_type)| {
            !function.is_flag() || value_type.get_requirement().is_none()
        }),
);

fn initialisers(t: &mut Test) -> TestResult {
    let source = kernel_file!("language/atomics/initialisers.cl");
    let kernel = t
        .build_program(source, &t.device().format_newest_c_option())?
        .create_kernel("initialisers")?;
    let output = t.create_output_buffer::<u32>(6)?;
    t.launch(&kernel, Range::new([1]), &[&output])?;
    let expected = [-42i32 as u32, 0x8000_0001, 1.5f32.to_bits(), 0, 0, 1];
    t.expect_eq(
        "buffer seen (int, uint, float, uninitialised int, and the flag twice)",
        &output.read()?,
        &expected,
    )
}
register!(
    initialisers,
    rule: ATOMIC_STATIC_INITIALIZER,
    requires: [requirement::compiler(), requirement::c2_feature("__opencl_c_program_scope_global_variables")],
);
