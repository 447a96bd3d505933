//! Converts the calls and builtins that the OpenCL layer has observed for a record.

use clvet_results::ApiUsage;

/// Returns and clears what was observed since the last call of this function.
pub fn take_observed() -> ApiUsage {
    let observations = clvet_cl::observe::take_observations();
    let builtins =
        observations.functions.iter().filter_map(|name| crate::coverage::find_builtin(name));
    let mut observed =
        ApiUsage { builtins: builtins.map(String::from).collect(), ..ApiUsage::default() };
    for call in observations.calls {
        let calls =
            if call.is_from_loader { &mut observed.loader_calls } else { &mut observed.calls };
        calls.entry(call.entry.name().into()).or_default().insert(call.code);
    }
    observed
}
