//! Pipes: their packet types, their capacity, and the order within reservations.

use clvet_cl::{Object, create};
use clvet_framework::prelude::*;
use clvet_framework::probe::sections::{list_sections, split_sections};
use clvet_framework::probe::{encode_components, sample_component};
use std::collections::{HashMap, VecDeque};

rules! {
    /// Packets of any scalar, vector or struct type up to the maximum packet size are read
    /// unchanged, in the order in which they were written.
    PIPE_PACKETS_ARRIVE: c("table-builtin-pipe", V2_0);
    /// A pipe is a queue of `pipe_max_packets` packets: `write_pipe` is negative exactly while it
    /// is full, and `read_pipe` exactly while it is empty.
    PIPE_FULL_AND_EMPTY: c("table-builtin-pipe", V2_0);
    /// A reservation by a work-item, sub-group or work-group is valid exactly if the pipe has that
    /// many packets or free entries, and transfers them in order.
    PIPE_RESERVATION_CAPACITY: c("table-builtin-pipe", V2_0);
    /// With many work-items at one end of a pipe, no packet is lost or repeated, and those of each
    /// work-item stay in order.
    PIPE_CONCURRENT_ACCESS: c("table-builtin-pipe", V2_0);
    /// The packets of a reservation by a work-item, sub-group or work-group are contiguous and in
    /// index order, barriers order reservations, and no packet is lost or repeated.
    PIPE_RESERVATION_ORDER: c("table-builtin-pipe-work-group", V2_0);
    /// `get_pipe_max_packets` is the capacity, and on an idle pipe `get_pipe_num_packets` is the
    /// number of packets or, for a writer, of free entries.
    PIPE_QUERY_FUNCTIONS: c("table-builtin-pipe-query", V2_0);
    /// `is_valid_reserve_id` is false for `CLK_NULL_RESERVE_ID`.
    PIPE_NULL_RESERVATION: c("pipe-functions", V2_0);
    /// A pipe can be passed to a function, is read-only without a qualifier, and transfers packets
    /// through generic pointers.
    PIPE_FUNCTION_ARGUMENT: c("pipe-functions", V2_0);
}

const SOURCE: &str = kernel_file!("language/pipes.cl");
const TRANSPORT: &str = kernel_file!("language/pipe_transport.cl");

fn list_requirements() -> [Requirement; 2] {
    [requirement::compiler(), requirement::c2_feature("__opencl_c_pipes")]
}

fn create_pipe(t: &Test, packet_size: usize, capacity: usize) -> Result<Object, TestError> {
    let (context, size, capacity) = (t.context().raw(), packet_size as u32, capacity as u32);
    // SAFETY: the context is live, and pipes have no properties.
    Ok(unsafe { create!(Memory, clCreatePipe(context, 0, size, capacity, std::ptr::null())) }?)
}

fn build_kernel(t: &Test, source: &str, name: &str) -> Result<Kernel, TestError> {
    Ok(t.build_program(source, &t.device().format_newest_c_option())?.create_kernel(name)?)
}

/// Sends packets of `size` bytes through a pipe, and compares the first `used_size` bytes of each.
fn send_and_receive(
    t: &Test,
    source: &str,
    ty: &str,
    data: &[u8],
    (size, used_size): (usize, usize),
) -> TestResult {
    let count = data.len() / size;
    let (pipe, input, output) = (
        create_pipe(t, size, count)?,
        t.create_input_buffer(data)?,
        t.create_output_buffer::<u8>(data.len())?,
    );
    let (send, receive) = (format!("send_{ty}"), format!("receive_{ty}"));
    t.launch(&build_kernel(t, source, &send)?, Range::new([1]), &[&pipe, &input, &(count as u32)])?;
    t.launch(
        &build_kernel(t, source, &receive)?,
        Range::new([1]),
        &[&pipe, &output, &(count as u32)],
    )?;
    let strip_padding = |bytes: &[u8]| {
        bytes.chunks(size).flat_map(|packet| &packet[..used_size]).copied().collect()
    };
    let (received, sent): (Vec<u8>, Vec<u8>) =
        (strip_padding(&output.read()?), strip_padding(data));
    t.expect_eq(&format!("the bytes of the packets that kernel {receive} read"), &received, &sent)
}

fn packets(t: &mut Test, scalar: Scalar, width: usize) -> TestResult {
    let kernels = WIDTHS.map(|width| format!("TRANSPORT({})\n", scalar.times(width))).concat();
    let (ty, mut random) = (scalar.times(width), t.split_rng());
    let components: Vec<_> =
        (0..13 * ty.slots()).map(|_| sample_component(scalar, &mut random)).collect();
    let source = [scalar.pragma(), TRANSPORT, &kernels].concat();
    let sizes = (ty.bytes(), width * scalar.bytes());
    send_and_receive(t, &source, &ty.to_string(), &encode_components(scalar, &components), sizes)
}
register!(
    packets,
    rule: PIPE_PACKETS_ARRIVE,
    requires: list_requirements(),
    params: scalars(Scalar::ALL),
    subcases: widths(),
);

fn struct_packets(t: &mut Test, size: Option<usize>) -> TestResult {
    let max_size =
        t.device().get_info(CL_DEVICE_PIPE_MAX_PACKET_SIZE).read_value::<u32>()? as usize;
    let size = size.unwrap_or(max_size.min(4096));
    let source =
        format!("typedef struct {{ uchar bytes[{size}]; }} packet;{TRANSPORT}TRANSPORT(packet)");
    send_and_receive(t, &source, "packet", &t.generate_random(13 * size), (size, size))
}
register!(
    struct_packets,
    rule: PIPE_PACKETS_ARRIVE,
    requires: list_requirements(),
    subcases: numbered("bytes", [3, 100]).map(Some).chain(named([("largest", None)])),
);

/// The result of a work-item of the kernel `move`.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Report {
    transferred_count: u32,
    last_status: i32,
    /// The same for work-items that shared a reservation.
    reservation: u32,
    /// The index of its first packet in the reservation.
    index: u32,
}

/// A kernel that reads or writes several packets in each work-item. `style` labels its section.
#[derive(Clone, Copy)]
struct PipeKernel<'a> {
    pipe: &'a Object,
    style: &'a str,
    range: Range,
}

impl<'a> PipeKernel<'a> {
    fn with_one_item(pipe: &'a Object, style: &'a str) -> Self {
        Self { pipe, style, range: Range::new([1]).local([1]) }
    }

    /// Returns the reports, and the buffer of packets after the launch.
    fn transfer_packets(
        self,
        t: &Test,
        operation: &str,
        values: &[u32],
    ) -> Result<(Vec<Report>, Vec<u32>), TestError> {
        let section =
            split_sections(SOURCE).into_iter().find(|section| section.label == self.style);
        let section = section.expect("each style has a section");
        let kernel = build_kernel(
            t,
            &format!("{}{}\nMOVE({operation})", section.shared, section.text),
            "move",
        )?;
        let (reports, packets_per_item) = (
            t.create_output_buffer(self.range.count_work_items())?,
            values.len() / self.range.count_work_items(),
        );
        let values = t.create_inout_buffer(values)?;
        t.launch(&kernel, self.range, &[self.pipe, &values, &reports, &(packets_per_item as u32)])?;
        Ok((reports.read()?, values.read()?))
    }

    /// Like [`PipeKernel::transfer_packets`], and expects every packet to be transferred.
    fn transfer_all(
        self,
        t: &Test,
        operation: &str,
        values: &[u32],
    ) -> Result<(Vec<Report>, Vec<u32>), TestError> {
        let (reports, values) = self.transfer_packets(t, operation, values)?;
        let counts: Vec<_> = reports.iter().map(|report| report.transferred_count).collect();
        let label = format!("the number of successful {operation}_pipe calls in each work-item");
        t.expect_eq(&label, &counts, &vec![(values.len() / counts.len()) as u32; counts.len()])?;
        Ok((reports, values))
    }
}

fn capacity(t: &mut Test, (style, capacity): (&str, usize)) -> TestResult {
    // The steps are the same with every seed, and so is where the pipe wraps around.
    let mut steps = Random::new(0, "steps");
    let (pipe, mut model) = (create_pipe(t, 4, capacity)?, VecDeque::new());
    for step in 0..t.depth().select(40, 1000, 1000) {
        let (is_write, count) =
            (steps.random_range(0..2) == 0, steps.random_range(1..=capacity + 1));
        let (operation, available_count) =
            if is_write { ("write", capacity - model.len()) } else { ("read", model.len()) };
        let transferred_count = if count <= available_count || style == "plain" {
            count.min(available_count)
        } else {
            0
        };
        let label = format!(
            "step {step}, {operation}_pipe of {count} packets with {} in the pipe",
            model.len()
        );
        let (reports, values) = PipeKernel::with_one_item(&pipe, style).transfer_packets(
            t,
            operation,
            &t.generate_random(count),
        )?;
        t.expect_value(
            &format!("{label}: the number of packets transferred"),
            reports[0].transferred_count as usize,
            transferred_count,
        )?;
        let sign = reports[0].last_status.signum();
        t.expect_value(
            &format!("{label}: the sign of the last {operation}_pipe result"),
            sign,
            -i32::from(transferred_count < count),
        )?;
        if is_write {
            model.extend(&values[..transferred_count]);
        } else {
            t.expect_eq(
                &label,
                &values[..transferred_count],
                &model.drain(..transferred_count).collect::<Vec<_>>(),
            )?;
        }
    }
    Ok(())
}
register!(
    capacity,
    rule: PIPE_RESERVATION_CAPACITY,
    requires: list_requirements(),
    // A pipe that wraps around wrongly writes past its memory, which would affect later cases.
    isolated: true,
    subcases: list_styles()
        .with_rule(&["plain"], PIPE_FULL_AND_EMPTY)
        .filter(|&style| style != "in_turns")
        .cross(numbered("packets", [1, 2, 7, 16, 100])),
);

fn list_styles() -> ParamSet<&'static str> {
    list_sections(SOURCE).map(|section| section.label)
}

/// Expects the work-items' `item_packets` to be the packets of `order`, with each reservation
/// contiguous.
fn expect_order(
    t: &Test,
    style: &str,
    reports: &[Report],
    item_packets: &[u32],
    order: &[u32],
) -> TestResult {
    let sorted = |values: &[u32]| {
        let mut values = values.to_vec();
        values.sort();
        values
    };
    t.expect_eq("the packets of the pipe, sorted", &sorted(item_packets), &sorted(order))?;
    let positions: HashMap<_, _> = order.iter().zip(0i64..).collect();
    let (packets_per_item, mut previous) = (item_packets.len() / reports.len(), HashMap::new());
    let mut packets: Vec<_> = (0..item_packets.len())
        .map(|packet_index| (reports[packet_index / packets_per_item], packet_index))
        .collect();
    packets.sort_by_key(|&(report, packet_index)| (report.index, packet_index));
    for (report, packet_index) in packets {
        let position = positions[&item_packets[packet_index]];
        let previous_position =
            previous.insert(report.reservation, position).unwrap_or(position - 1);
        let is_contiguous = !matches!(style, "plain" | "in_turns");
        let is_in_order =
            position == previous_position + 1 || position > previous_position && !is_contiguous;
        t.expect(is_in_order, || {
            format!(
                "packet {} of work-item {} is at pipe index {position}, expected {} \
                 {previous_position}",
                packet_index % packets_per_item,
                packet_index / packets_per_item,
                if is_contiguous { "immediately after" } else { "after" }
            )
        })?;
    }
    Ok(())
}

fn many(
    t: &mut Test,
    style: &str,
    (is_write, (local_size, packets_per_item)): (bool, (usize, usize)),
) -> TestResult {
    let range = Range::new([local_size * t.depth().select(9, 200, 200)]).local([local_size]);
    let factor = t.generate_random::<u32>(1)[0] | 1;
    let distinct: Vec<_> = (0..range.count_work_items() * packets_per_item)
        .map(|packet_index| factor.wrapping_mul(packet_index as u32))
        .collect();
    let pipe = create_pipe(t, 4, distinct.len())?;
    let (parallel, single) =
        (PipeKernel { pipe: &pipe, style, range }, PipeKernel::with_one_item(&pipe, "plain"));
    let (writer, reader) = if is_write { (parallel, single) } else { (single, parallel) };
    let (write_reports, _) = writer.transfer_all(t, "write", &distinct)?;
    let (read_reports, read) = reader.transfer_all(t, "read", &vec![u32::MAX; distinct.len()])?;
    match is_write {
        true => expect_order(t, style, &write_reports, &distinct, &read),
        false => expect_order(t, style, &read_reports, &read, &distinct),
    }
}
register!(
    many,
    rule: PIPE_RESERVATION_ORDER,
    requires: list_requirements(),
    params: list_styles().with_rule(&["plain"], PIPE_CONCURRENT_ACCESS),
    subcases: named([("write", true), ("read", false)])
        .cross(numbered("group", [1, 21, 64]).cross(numbered("run", [1, 5]))),
);

fn queries(t: &mut Test, packet_count: usize) -> TestResult {
    let (pipe, results) = (create_pipe(t, 4, 11)?, t.create_output_buffer::<u32>(2)?);
    if packet_count > 0 {
        PipeKernel::with_one_item(&pipe, "plain").transfer_all(
            t,
            "write",
            &t.generate_random(packet_count),
        )?;
    }
    for (name, counts) in [
        ("ask_reader", [packet_count, packet_count]),
        ("ask_writer", [packet_count, 11 - packet_count]),
    ] {
        t.launch(
            &build_kernel(t, kernel_file!("language/pipe_queries.cl"), name)?,
            Range::new([1]),
            &[&pipe, &results],
        )?;
        let results = results.read()?;
        t.expect(counts.contains(&(results[0] as usize)), || {
            format!("get_pipe_num_packets in {name} is {}, expected one of {counts:?}", results[0])
        })?;
        t.expect_value("get_pipe_max_packets", results[1], 11)?;
    }
    Ok(())
}
register!(
    queries,
    rule: PIPE_QUERY_FUNCTIONS,
    requires: list_requirements(),
    subcases: numbered("held", [0, 4, 11]),
);

fn null_reservation(t: &mut Test) -> TestResult {
    let source = kernel_file!("language/null_reservation.cl");
    let is_valid = t.create_output_buffer::<u32>(1)?;
    t.launch(&build_kernel(t, source, "ask")?, Range::new([1]), &[&is_valid])?;
    t.expect_value("is_valid_reserve_id(CLK_NULL_RESERVE_ID)", is_valid.read()?[0], 0)
}
register!(null_reservation, rule: PIPE_NULL_RESERVATION, requires: list_requirements());

fn relay(t: &mut Test) -> TestResult {
    let (values, error) = (t.generate_random::<u32>(30), t.create_output_buffer::<u32>(1)?);
    let (input, output) = (create_pipe(t, 4, 30)?, create_pipe(t, 4, 30)?);
    PipeKernel::with_one_item(&input, "plain").transfer_all(t, "write", &values)?;
    t.launch(
        &build_kernel(t, kernel_file!("language/pipe_relay.cl"), "relay")?,
        Range::new([1]),
        &[&input, &output, &error, &30u32],
    )?;
    let (_, received) =
        PipeKernel::with_one_item(&output, "plain").transfer_all(t, "read", &[0; 30])?;
    t.expect_eq(
        "the packets that kernel relay wrote",
        &received,
        &values.iter().map(|value| !value).collect::<Vec<_>>(),
    )
}
register!(relay, rule: PIPE_FUNCTION_ARGUMENT, requires: list_requirements());
