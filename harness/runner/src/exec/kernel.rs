//! Selects the kernel of a program to run, and checks its signature.

use anyhow::{Result, bail, ensure};

/// `requested_name` if it is among `names`, or else the only name. Empty names are ignored.
pub fn select_kernel_name<'a>(names: &[&'a str], requested_name: Option<&str>) -> Result<&'a str> {
    let names: Vec<_> = names.iter().copied().filter(|name| !name.is_empty()).collect();
    let found_name = names.iter().find(|&&name| Some(name) == requested_name);
    match (requested_name, &names[..], found_name) {
        (_, [], _) => bail!("the program has no kernel"),
        (None, [name], _) | (_, _, Some(name)) => Ok(name),
        _ => bail!("choose one of the program's kernels with --entry: {}", names.join(", ")),
    }
}

/// `parameter_count` is the `CL_KERNEL_NUM_ARGS` of the kernel called `name`.
pub fn check_parameter_count(name: &str, parameter_count: u32) -> Result<()> {
    ensure!(
        matches!(parameter_count, 1 | 2),
        "the kernel {name} has {parameter_count} parameters; it must take a `global float *`, and \
         may take the count as a `uint` after it"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kernel_name_is_optional_only_for_a_single_kernel() {
        assert_eq!(select_kernel_name(&["a", ""], None).unwrap(), "a");
        assert_eq!(select_kernel_name(&["a", "b"], Some("b")).unwrap(), "b");
        assert!(select_kernel_name(&["a", "b"], None).is_err());
        assert!(select_kernel_name(&["a"], Some("b")).is_err());
        assert!(select_kernel_name(&[""], None).is_err());
    }
}
