//! Records what the work-item functions return in each work-item, and verifies the records.

use crate::POISON;
use crate::failure_info::{self, Mismatch};
use crate::prelude::*;
use crate::source::format_macro;

/// The `dimindx` arguments, which are passed as literals and from a buffer.
const DIMENSIONS: [u32; 6] = [0, 1, 2, 3, 256, u32::MAX];
/// The number of values at the start of each record: the size of a full group.
const HEADER_LEN: usize = 3;

/// A work-item. `position` is its global ID minus the offset, and `local_size` the enqueued local
/// size.
struct WorkItem {
    position: [usize; 3],
    range: Range,
    local_size: [usize; 3],
}

impl WorkItem {
    fn compute_expected(&self, function: &str, dimension: u32) -> usize {
        let select =
            |sizes: [usize; 3], default| sizes.get(dimension as usize).copied().unwrap_or(default);
        let (position, global, local_size) =
            (select(self.position, 0), select(self.range.global, 1), select(self.local_size, 1));
        let offset = select(self.range.offset.unwrap_or_default(), 0);
        let linear = |id: &dyn Fn(u32) -> usize, size| {
            (0..3).rev().fold(0, |sum, d| sum * self.compute_expected(size, d) + id(d))
        };
        match function {
            "work_dim" => self.range.dimensions as usize,
            "global_size" => global,
            "global_id" => offset + position,
            "global_offset" => offset,
            "local_size" => local_size.min(global - position / local_size * local_size),
            "enqueued_local_size" => local_size,
            "local_id" => position % local_size,
            "num_groups" => global.div_ceil(local_size),
            "group_id" => position / local_size,
            "global_linear_id" => linear(&|d| self.position[d as usize], "global_size"),
            "local_linear_id" => linear(&|d| self.compute_expected("local_id", d), "local_size"),
            _ => unreachable!("get_{function} is not a work-item function"),
        }
    }
}

/// Calls of one function.
#[derive(Clone)]
pub struct Query {
    function: &'static str,
    /// Indices into [`DIMENSIONS`]. A function that takes none is called once.
    pub dimensions: Option<std::ops::Range<usize>>,
    pub is_literal: bool,
}

impl Query {
    /// The text of each call, with its dimension.
    fn list_calls(&self) -> Vec<(String, u32)> {
        let format_call = |index: usize| match self.is_literal {
            true => (format!("get_{}({}u)", self.function, DIMENSIONS[index]), DIMENSIONS[index]),
            false => (format!("get_{}(dimensions[{index}])", self.function), DIMENSIONS[index]),
        };
        let without_argument = || vec![(format!("get_{}()", self.function), 0)];
        self.dimensions
            .clone()
            .map_or_else(without_argument, |range| range.map(format_call).collect())
    }
}

/// The functions of OpenCL C 1.1, or also those of 2.0.
pub fn list_queries(is_newest_c: bool) -> ParamSet<Query> {
    let functions = |names: &'static str| labelled(names.split(' '), |name| name.to_string());
    let mut plain = functions("work_dim");
    let mut indexed =
        functions("global_size global_id global_offset local_size local_id num_groups group_id");
    if is_newest_c {
        plain = plain.chain(functions("global_linear_id local_linear_id"));
        indexed = indexed.chain(functions("enqueued_local_size"));
    }
    let forms = named([
        ("literal", (0..3, true)),
        ("variable", (0..3, false)),
        ("literal_past_2", (3..6, true)),
        ("variable_past_2", (3..6, false)),
    ]);
    plain.map(|function| Query { function, dimensions: None, is_literal: true }).chain(
        indexed.cross(forms).map(|(function, (range, is_literal))| Query {
            function,
            dimensions: Some(range),
            is_literal,
        }),
    )
}

/// Runs the function `record` over `range`, which stores the query results of each work-item.
pub struct QueryRunner<'a> {
    /// The text of kernels/language/work_items.cl.
    pub source: &'a str,
    pub queue: &'a Queue,
    pub range: Range,
    pub is_newest_c: bool,
    /// The body of a kernel that runs once and enqueues `record`, if the host does not.
    pub parent: Option<String>,
}

impl QueryRunner<'_> {
    pub fn run(&self, t: &mut Test, subcases: &[Subcase<Query>]) -> TestResult {
        let calls: Vec<_> = subcases.iter().map(|subcase| subcase.list_calls()).collect();
        let records = self.launch_kernel(t, &calls.concat())?;
        let items = self.identify_items(&records);
        t.verify_subcases(subcases, |t, subcase_index, subcase| {
            let items = items.as_ref().map_err(TestError::clone)?;
            let first_column =
                HEADER_LEN + calls[..subcase_index].iter().map(Vec::len).sum::<usize>();
            for (column, (text, dimension)) in (first_column..).zip(&calls[subcase_index]) {
                let get_expected = |index: usize| {
                    items[index].compute_expected(subcase.function, *dimension) as u64
                };
                let is_correct = |index: usize| records[index][column] == get_expected(index);
                if failure_info::is_recording() && !(0..items.len()).all(is_correct) {
                    let mismatches = (0..items.len()).map(|index| {
                        let label = format!("{text} at {:?}", items[index].position);
                        let offset = (index * records[0].len() + column) * size_of::<u64>();
                        Mismatch::exactly(label, offset, Scalar::U64, get_expected(index))
                    });
                    failure_info::record_mismatches(
                        bytemuck::cast_slice(&records.concat()),
                        mismatches,
                    );
                }
                t.expect_all(text, items.len(), is_correct, |index| {
                    let (actual, expected) = (records[index][column], get_expected(index));
                    let WorkItem { position, range, .. } = items[index];
                    format!(
                        "got {actual}, expected {expected}, \
                         for dimindx = {dimension} at {position:?} of {range:?}"
                    )
                })?;
            }
            Ok(())
        })
    }

    fn launch_kernel(&self, t: &Test, calls: &[(String, u32)]) -> Result<Vec<Vec<u64>>, TestError> {
        let (record_len, items) = (HEADER_LEN + calls.len(), self.range.count_work_items());
        let (options, local_size_function) = match self.is_newest_c {
            true => (t.device().format_newest_c_option(), "get_enqueued_local_size"),
            false => (String::new(), "get_local_size"),
        };
        let calls_macro =
            format_macro("ANSWERS", calls.iter().map(|(text, _)| format!("KEEP({text});")));
        let start = self.parent.as_deref().unwrap_or("RECORD;");
        let source = format!(
            "#define WIDTH {record_len}\n#define FULL_GROUP {local_size_function}\n{calls_macro}\
             #define START {start}\n{}",
            self.source
        );
        let kernel = Program::from_source(self.queue.context(), &source, &options)?
            .create_kernel("survey")?;
        let poisoned = vec![[u32::from_ne_bytes([POISON; 4]); 2]; items * record_len];
        let records = Buffer::from_slice(self.queue, CL_MEM_READ_WRITE, &poisoned)?;
        let counts = Buffer::from_slice(self.queue, CL_MEM_READ_WRITE, &vec![0u32; items])?;
        let bounds = [self.range.offset.unwrap_or_default(), self.range.global]
            .map(|sizes| sizes.map(|size| size as u32));
        let bounds = Buffer::from_slice(self.queue, CL_MEM_READ_ONLY, bounds.as_flattened())?;
        let dimensions = Buffer::from_slice(self.queue, CL_MEM_READ_ONLY, &DIMENSIONS)?;
        let range = if self.parent.is_some() { Range::new([1]) } else { self.range };
        t.launch_on(self.queue, &kernel, range, &[&records, &counts, &bounds, &dimensions])?;
        let counts = counts.read()?;
        t.expect_value(
            "the number of work-items that ran kernel survey",
            counts.iter().map(|&count| count as usize).sum(),
            items,
        )?;
        t.expect_eq("the number of work-items with each global ID", &counts, &vec![1; items])?;
        let join = |&[low, high]: &[u32; 2]| u64::from(high) << 32 | u64::from(low);
        Ok(records
            .read()?
            .chunks(record_len)
            .map(|record| record.iter().map(join).collect())
            .collect())
    }

    /// The work-item of each of `records`, which are in order of linear global ID.
    fn identify_items(&self, records: &[Vec<u64>]) -> Result<Vec<WorkItem>, TestError> {
        let range = self.range;
        let local_size = range.local.unwrap_or([0, 1, 2].map(|column| records[0][column] as usize));
        let is_valid_size = |d: usize| {
            local_size[d] > 0 && (self.is_newest_c || range.global[d].is_multiple_of(local_size[d]))
        };
        if !(0..3).all(is_valid_size) {
            return Err(TestError::mismatch(format!(
                "get_local_size is {local_size:?}, which does not divide the global size of {range:?}"
            )));
        }
        let [width, height, _] = range.global;
        let create_item = |index: usize| {
            let position = [index % width, index / width % height, index / width / height];
            WorkItem { position, range, local_size }
        };
        Ok((0..records.len()).map(create_item).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_work_item_of_a_trailing_group_has_the_smaller_local_size() {
        let range = Range::new([11, 12]).local([4, 3]).offset([7, 100]);
        let item = WorkItem { position: [9, 4, 0], range, local_size: [4, 3, 1] };
        let get_values = |function| [0, 1, 3].map(|it| item.compute_expected(function, it));
        assert_eq!(get_values("global_id"), [16, 104, 0]);
        assert_eq!(get_values("local_size"), [3, 3, 1]);
        assert_eq!(get_values("enqueued_local_size"), [4, 3, 1]);
        assert_eq!(get_values("num_groups"), [3, 4, 1]);
        assert_eq!(item.compute_expected("local_linear_id", 0), 4);
        assert_eq!(item.compute_expected("global_linear_id", 0), 53);
    }
}
