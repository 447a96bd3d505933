//! Turns a trace into steps of C, and lists the outputs of the driver.

mod argument;
mod call;
mod dispatch;
mod input;
mod scope;

use crate::parameter::{is_query, is_release};
use crate::text;
use crate::trace::{
    Block, Call, Event, EventSelection, Location, MAX_BLOCK_SIZE, Return, Usage, decode_words,
};
use clvet_cl::raw::Entry;
use clvet_core::failure_info::FailureInfo;
pub use scope::{Expression, Scope};

/// One call with its setup, or an action of the host between calls.
#[derive(Default)]
pub struct Step {
    /// Data, at file scope.
    pub globals: String,
    /// The variable and the text of each string of a program's source.
    pub sources: Vec<(String, Vec<u8>)>,
    /// The host memory that the call is the first to take.
    pub blocks: Vec<HostBlock>,
    /// What the host does, if the step has no call.
    pub description: Option<String>,
    pub is_capture_start: bool,
    pub declarations: String,
    /// Stores to memory, and the data that they need at file scope.
    pub stores: (String, String),
    pub statement: Option<CallStatement>,
    /// The variables that it assigns, and those that it reads.
    pub defines: Vec<String>,
    pub uses: Vec<String>,
    /// It changes nothing, unless a later step uses what it defines.
    pub is_optional: bool,
    /// Why it cannot be replayed.
    pub unsupported_reason: Option<String>,
    /// Why its effect cannot be replayed. Its status still can.
    pub unsupported_effect: Option<String>,
}

pub struct HostBlock {
    id: usize,
    pub name: String,
    pub len: usize,
    /// The offset of its address from an aligned one.
    pub misalignment: u64,
    /// Only the call accesses it: as its input, or as its output.
    pub is_source: bool,
    pub is_target: bool,
    /// The value of each byte before `stores`.
    pub fill_byte: u8,
    /// The stores of its initial contents, and the data that they need at file scope.
    pub stores: (String, String),
    /// The initial contents as an array, and the data that it needs, if they are not sparse.
    pub literal: Option<(String, String)>,
}

pub struct CallStatement {
    pub call: Call,
    /// `None` if the call never returned.
    pub returned: Option<Return>,
    pub arguments: Vec<String>,
    /// The type and the name of the variable for a result that is not a status.
    pub result: Option<(&'static str, String)>,
    /// The variable behind each output parameter.
    pub outputs: Vec<(usize, Expression)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OutputKind {
    /// The value of a query.
    Value,
    /// Another output parameter.
    Output,
    Memory,
    /// Memory that was only read because a check failed.
    LateMemory,
    Stdout,
}

/// Bytes that came from the driver.
pub struct DriverOutput {
    /// They are available after the step with this index.
    pub step: usize,
    pub kind: OutputKind,
    pub pointer: Expression,
    pub address: u64,
    pub bytes: Vec<u8>,
    /// A statement that ends the program where the bytes are not laid out as they were.
    pub guard: String,
    /// For an output that contains objects or pointers, each word as an expression.
    pub words: Option<Vec<Expression>>,
}

#[derive(Default)]
pub struct Script {
    pub steps: Vec<Step>,
    pub driver_outputs: Vec<DriverOutput>,
    pub scope: Scope,
    /// Why the outputs alone do not determine the verdict of the case.
    pub unobserved_reason: Option<String>,
    /// Why no program can replay the steps.
    pub unsupported_reason: Option<String>,
    /// The index of the first step after the queries that open the device.
    pub case_start: usize,
    /// The calls of other threads and of callbacks, each with the number of steps before it.
    pub off_thread_calls: Vec<(usize, Entry)>,
    /// The step that is being assembled.
    next: Step,
}

impl Step {
    pub fn entry(&self) -> Option<Entry> {
        self.statement.as_ref().map(|statement| statement.call.entry())
    }

    pub fn code(&self) -> Option<i32> {
        Some(self.statement.as_ref()?.returned.as_ref()?.code)
    }
}

pub fn translate_events(EventSelection { events, failure_index }: &EventSelection) -> Script {
    let mut script = Script::default();
    for (index, event) in events.iter().enumerate() {
        match event {
            // A thread may only reach its user event after the check has failed.
            Event::Enter(call)
                if call.is_off_thread
                    && (index < *failure_index || call.entry() == Entry::clSetUserEventStatus) =>
            {
                script.add_off_thread_call(call)
            }
            _ if index >= *failure_index => {}
            &&Event::Start { platform, device, context, queue } => {
                script.scope.start([platform, device, context, queue])
            }
            Event::Enter(call) => script.enter(call),
            Event::Leave(returned) => script.leave(returned),
            Event::CaseStart => script.case_start = script.steps.len(),
            Event::Block(block) => script.add_block(*block),
            Event::HostStore { location, bytes } => script.add_host_store(*location, bytes),
            Event::Snapshot { block, bytes, is_late } => {
                script.add_memory_output(*block, bytes, *is_late)
            }
            // It belongs to an advisory mismatch that the subcase went on after.
            Event::FailureInfo(FailureInfo::Unobserved(_))
                if index + 1 < *failure_index
                    && matches!(events[index + 1], Event::FailureInfo(FailureInfo::Failed(_))) => {}
            Event::FailureInfo(failure_info) => script.add_failure_info(failure_info),
            Event::SubcaseEnd(_) | Event::Overflow => {}
        }
    }
    script
}

impl Script {
    fn add_statements(&mut self, declarations: String, description: &str) -> &mut Step {
        let description = Some(description.into());
        self.steps.push_mut(Step { declarations, description, ..Step::default() })
    }

    fn add_driver_output(
        &mut self,
        kind: OutputKind,
        pointer: Expression,
        address: u64,
        bytes: &[u8],
        guard: String,
    ) {
        let all = decode_words(bytes, size_of::<usize>());
        let is_short = kind != OutputKind::Stdout
            && bytes.len() <= 512
            && bytes.len() == all.len() * size_of::<usize>();
        let has_objects =
            is_short && all.iter().any(|&word| self.scope.resolve_word(word).is_some());
        let word = |&word: &u64| {
            self.scope.resolve_word(word).unwrap_or(Expression::constant(format!("{word:#x}")))
        };
        let words = has_objects.then(|| all.iter().map(word).collect());
        let step = self.steps.len().saturating_sub(1);
        self.driver_outputs.push(DriverOutput {
            step,
            kind,
            pointer,
            address,
            bytes: bytes.into(),
            guard,
            words,
        });
    }

    fn add_failure_info(&mut self, failure_info: &FailureInfo) {
        match failure_info {
            FailureInfo::Capturing => {
                let file = self.scope.allocate_name("capture");
                let statements = format!(
                    "int {file} = fileno(tmpfile()), {file}_stdout = dup(1);\ndup2({file}, 1);\n"
                );
                let step = self.add_statements(statements, "the host redirects stdout");
                (step.defines, step.is_capture_start) = (vec![file], true);
            }
            FailureInfo::Captured(bytes) => {
                let Some(start) = self.steps.iter().rfind(|step| step.is_capture_start) else {
                    return;
                };
                let (file, name) =
                    (start.defines[0].clone(), self.scope.allocate_name("stdout_text"));
                let size = bytes.len().next_multiple_of(4096) + 4096;
                let statements = format!(
                    "dup2({file}_stdout, 1);\nchar *{name} = ALLOCATE({size}, 0);\n\
                     REQUIRE(pread({file}, {name}, {size}, 0) >= 0);\n"
                );
                let step = self.add_statements(statements, "the host restores stdout");
                (step.defines, step.uses) = (vec![name.clone()], vec![file]);
                self.add_driver_output(
                    OutputKind::Stdout,
                    Expression::variable(name),
                    0,
                    bytes,
                    String::new(),
                );
            }
            FailureInfo::Unobserved(label) => {
                self.unobserved_reason = Some(format!("the failed check is about {label}"))
            }
            _ => {}
        }
    }

    /// A thread that does nothing but set a user event is replayed as one.
    fn add_off_thread_call(&mut self, call: &Call) {
        let entry = call.entry();
        self.off_thread_calls.push((self.steps.len(), entry));
        self.unobserved_reason =
            Some("the case makes calls from a second thread or a callback".into());
        let has_callbacks =
            self.steps.iter().any(|step| step.entry() == Some(Entry::clSetEventCallback));
        let event = self.scope.find_object(call.get("event"));
        let Some((event, _)) =
            event.filter(|_| entry == Entry::clSetUserEventStatus && !has_callbacks)
        else {
            let unsupported_reason =
                format!("the case calls {} from a second thread or a callback", entry.name());
            if !is_query(entry) && !is_release(entry) {
                self.unsupported_reason.get_or_insert(unsupported_reason);
            }
            return;
        };
        let status = crate::constants::format_argument("cl_int", call.get("execution_status"));
        let line = format!("set_event_status_later({}, {status});\n", event.code);
        let waits = |step: &&mut Step| {
            step.uses.iter().any(|name| event.uses.contains(name))
                && step.entry().is_some_and(|entry| !is_query(entry) && !is_release(entry))
        };
        self.steps.iter_mut().find(waits).unwrap_or(&mut self.next).declarations += &line;
    }

    fn add_block(&mut self, block: Block) {
        if matches!(block.usage, Usage::Mapping | Usage::Svm) {
            let Some(statement) = self.steps.last().and_then(|step| step.statement.as_ref()) else {
                return;
            };
            let name = statement.result.as_ref().map_or(String::new(), |result| result.1.clone());
            let guard = statement.format_pitch_guard();
            return self.scope.add_block(block, name, guard);
        }
        let name = self.scope.allocate_name("host");
        let len = if block.len > MAX_BLOCK_SIZE { 0 } else { block.len };
        if block.len > MAX_BLOCK_SIZE {
            let limit = MAX_BLOCK_SIZE >> 20;
            self.next.unsupported_effect =
                Some(format!("the case transfers more than the limit of {limit} MiB in one call"));
        }
        // Drivers take another path for a `host_ptr` that is not aligned.
        let misalignment = block.address % if block.usage == Usage::HostPtr { 4096 } else { 4 };
        self.next.blocks.push(HostBlock {
            id: block.id,
            name: name.clone(),
            len,
            misalignment,
            is_source: block.usage == Usage::Source,
            is_target: block.usage == Usage::Target,
            fill_byte: clvet_core::POISON,
            stores: Default::default(),
            literal: None,
        });
        self.next.defines.push(name.clone());
        self.scope.add_block(block, name, String::new());
    }

    fn add_host_store(&mut self, location: Location, bytes: &[u8]) {
        let Some(start) = self.scope.format_location(location) else { return };
        let new_block = self.next.blocks.iter_mut().find(|block| block.id == location.block);
        let mut words = decode_words(bytes, size_of::<usize>()).into_iter();
        let unsupported_reason = words
            .any(|word| self.scope.is_device_pointer(word))
            .then(|| "the case's data contains pointers to shared virtual memory".into());
        let runs = text::split_runs(bytes);
        // A new block is allocated with the value of its longest run.
        let constant_runs = runs.iter().filter_map(|(range, value)| Some((range.len(), (*value)?)));
        let fill_byte = constant_runs.max().map(|(_, value)| value).filter(|_| new_block.is_some());
        let (mut stores, mut literal) =
            ((self.scope.get_guard(location.block), String::new()), None);
        for (range, value) in runs {
            let (to, len) =
                (Location { offset: location.offset + range.start, ..location }, range.len());
            let to = self.scope.format_location(to).expect("the block is in scope").code;
            stores.0 += &match value {
                Some(_) if value == fill_byte => continue,
                Some(value) => format!("memset({to}, {value:#04x}, {len});\n"),
                None => {
                    let data = self.scope.format_data(&bytes[range], &mut stores.1);
                    literal = (len == bytes.len()).then(|| (data.clone(), stores.1.clone()));
                    // `memcpy` may be a macro, whose arguments a comma would split.
                    format!(
                        "memcpy({to}, {}, {len});\n",
                        if data.contains(',') { format!("({data})") } else { data }
                    )
                }
            };
        }
        if let Some(block) = new_block {
            block.fill_byte = fill_byte.unwrap_or(block.fill_byte);
            (block.stores, block.literal) = (stores, literal);
            self.next.unsupported_reason =
                self.next.unsupported_reason.take().or(unsupported_reason);
            return;
        }
        let description = Some(format!("the host stores {} bytes at {}", bytes.len(), start.code));
        self.steps.push(Step {
            uses: start.uses,
            stores,
            description,
            unsupported_reason,
            ..Step::default()
        });
    }

    fn add_memory_output(&mut self, block: usize, bytes: &[u8], is_late: bool) {
        if let Some(pointer) = self.scope.format_location(Location { block, offset: 0 }) {
            let kind = if is_late { OutputKind::LateMemory } else { OutputKind::Memory };
            self.add_driver_output(
                kind,
                pointer,
                self.scope.get_address(block),
                bytes,
                self.scope.get_guard(block),
            );
        }
    }
}
