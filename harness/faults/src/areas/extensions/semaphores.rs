//! Binary semaphores emulated with markers, for signals that are enqueued before their waits.

use super::Bug;
use crate::calls::*;
use crate::helpers::write_param_value;
use clvet_cl::ext::*;
use clvet_cl::sys::*;
use std::collections::BTreeMap;
use std::ptr::null_mut;
use std::sync::Mutex;

/// Never freed.
struct Semaphore {
    context: usize,
    properties: Vec<cl_properties>,
    device: cl_properties,
    reference_count: cl_uint,
    /// The event of the signal that no wait has consumed.
    signal: Option<cl_event>,
}

/// The command type of each event that this module created. None is ever destroyed.
static COMMAND_TYPES: Mutex<BTreeMap<usize, cl_command_type>> = Mutex::new(BTreeMap::new());

unsafe fn get_semaphore<'a>(handle: cl_semaphore_khr) -> Result<&'a mut Semaphore, cl_int> {
    // SAFETY: a handle is null or comes from `create_semaphore`, and the cases use it on one thread.
    unsafe { handle.cast::<Semaphore>().as_mut() }.ok_or(CL_INVALID_SEMAPHORE_KHR)
}

fn to_status(result: Result<(), cl_int>) -> cl_int {
    result.err().unwrap_or(CL_SUCCESS)
}

fn to_result(status: cl_int) -> Result<(), cl_int> {
    if status == CL_SUCCESS { Ok(()) } else { Err(status) }
}

unsafe fn create_semaphore(call: clCreateSemaphoreWithPropertiesKHR) -> Result<Semaphore, cl_int> {
    match (call.context.is_null(), call.sema_props.is_null()) {
        (true, _) => return Err(CL_INVALID_CONTEXT),
        (_, true) => return Err(CL_INVALID_VALUE),
        _ => {}
    }
    let (mut properties, mut has_type, mut device) = (Vec::new(), false, 0);
    let mut read_property = || {
        // SAFETY: the list is read no further than its terminator.
        properties.push(unsafe { *call.sema_props.add(properties.len()) });
        properties[properties.len() - 1]
    };
    loop {
        match read_property() as cl_uint {
            0 if has_type => break,
            0 => return Err(CL_INVALID_VALUE),
            CL_SEMAPHORE_TYPE_KHR
                if !has_type && read_property() == CL_SEMAPHORE_TYPE_BINARY_KHR.into() =>
            {
                has_type = true;
            }
            CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR => {
                device = read_property();
                if device == 0 || read_property() != 0 {
                    return Err(CL_INVALID_DEVICE);
                }
            }
            _ => return Err(CL_INVALID_PROPERTY),
        }
    }
    Ok(Semaphore {
        context: call.context as usize,
        properties,
        device,
        reference_count: 1,
        signal: None,
    })
}

unsafe fn enqueue_marker(
    command_queue: cl_command_queue,
    num_events_in_wait_list: cl_uint,
    event_wait_list: *const cl_event,
) -> Result<cl_event, cl_int> {
    let mut created = null_mut();
    let event = &raw mut created;
    let call = clEnqueueMarkerWithWaitList {
        command_queue,
        num_events_in_wait_list,
        event_wait_list,
        event,
    };
    // SAFETY: the caller guarantees a valid queue and wait list.
    to_result(unsafe { call.forward() }).map(|()| created)
}

unsafe fn enqueue_semaphore_command(
    call: clEnqueueWaitSemaphoresKHR,
    command_type: cl_command_type,
    bug: Option<Bug>,
) -> Result<(), cl_int> {
    let (command_queue, mut context) = (call.command_queue, 0usize);
    // SAFETY: the arguments are the caller's own, and the size is that of the value.
    unsafe {
        let query = clGetCommandQueueInfo {
            command_queue,
            param_name: CL_QUEUE_CONTEXT,
            param_value_size: size_of::<usize>(),
            param_value: (&raw mut context).cast(),
            param_value_size_ret: null_mut(),
        };
        to_result(query.forward())?;
        let handles = std::slice::from_raw_parts(call.sema_objects, call.num_sema_objects as usize);
        let semaphores =
            handles.iter().map(|&handle| get_semaphore(handle)).collect::<Result<Vec<_>, _>>()?;
        if semaphores.is_empty() || semaphores.iter().any(|semaphore| semaphore.context != context)
        {
            return Err(if semaphores.is_empty() { CL_INVALID_VALUE } else { CL_INVALID_CONTEXT });
        }
        let mut wait_list = vec![enqueue_marker(
            command_queue,
            call.num_events_in_wait_list,
            call.event_wait_list,
        )?];
        let is_wait = command_type == CL_COMMAND_SEMAPHORE_WAIT_KHR;
        let awaited_count = if bug == Some(Bug::WaitsForFirstOnly) { 1 } else { semaphores.len() };
        wait_list.extend(
            semaphores[..awaited_count]
                .iter()
                .filter_map(|semaphore| semaphore.signal.filter(|_| is_wait)),
        );
        let event = enqueue_marker(command_queue, wait_list.len() as cl_uint, wait_list.as_ptr())?;
        COMMAND_TYPES.lock().unwrap().insert(event as usize, command_type);
        semaphores.into_iter().for_each(|semaphore| semaphore.signal = (!is_wait).then_some(event));
        if let Some(event_ret) = call.event.as_mut() {
            *event_ret = event;
            return to_result(clRetainEvent { event }.forward());
        }
    }
    Ok(())
}

unsafe fn get_semaphore_info(call: clGetSemaphoreInfoKHR, bug: Option<Bug>) -> Result<(), cl_int> {
    // SAFETY: the arguments are the caller's own.
    unsafe {
        let semaphore = get_semaphore(call.sema_object)?;
        let bytes: Vec<u8> = match call.param_name {
            CL_SEMAPHORE_CONTEXT_KHR => semaphore.context.to_ne_bytes().into(),
            CL_SEMAPHORE_REFERENCE_COUNT_KHR => semaphore.reference_count.to_ne_bytes().into(),
            CL_SEMAPHORE_PROPERTIES_KHR => {
                semaphore.properties.iter().flat_map(|property| property.to_ne_bytes()).collect()
            }
            CL_SEMAPHORE_TYPE_KHR => CL_SEMAPHORE_TYPE_BINARY_KHR.to_ne_bytes().into(),
            CL_SEMAPHORE_PAYLOAD_KHR => {
                u64::from(semaphore.signal.is_some() && bug != Some(Bug::PayloadStaysZero))
                    .to_ne_bytes()
                    .into()
            }
            CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR => (semaphore.device as usize).to_ne_bytes().into(),
            _ => return Err(CL_INVALID_VALUE),
        };
        to_result(write_param_value(
            &bytes,
            call.param_value_size,
            call.param_value,
            call.param_value_size_ret,
        ))
    }
}

pub(super) fn install(bug: Option<Bug>) {
    // SAFETY: in each of these, the arguments are the caller's own.
    unsafe {
        clCreateSemaphoreWithPropertiesKHR::intercept(|call| {
            let created =
                create_semaphore(call).map(|semaphore| Box::into_raw(Box::new(semaphore)).cast());
            if let Some(code) = call.errcode_ret.as_mut() {
                *code = to_status(created.map(drop));
            }
            created.unwrap_or(null_mut())
        });
        clRetainSemaphoreKHR::intercept(|call| {
            to_status(
                get_semaphore(call.sema_object).map(|semaphore| semaphore.reference_count += 1),
            )
        });
        clReleaseSemaphoreKHR::intercept(|call| {
            to_status(
                get_semaphore(call.sema_object).map(|semaphore| semaphore.reference_count -= 1),
            )
        });
        clGetSemaphoreInfoKHR::intercept(move |call| to_status(get_semaphore_info(call, bug)));
        clEnqueueWaitSemaphoresKHR::intercept(move |call| {
            to_status(enqueue_semaphore_command(call, CL_COMMAND_SEMAPHORE_WAIT_KHR, bug))
        });
        clEnqueueSignalSemaphoresKHR::intercept(move |call| {
            let arguments = clEnqueueWaitSemaphoresKHR {
                command_queue: call.command_queue,
                num_sema_objects: call.num_sema_objects,
                sema_objects: call.sema_objects,
                sema_payload_list: call.sema_payload_list,
                num_events_in_wait_list: call.num_events_in_wait_list,
                event_wait_list: call.event_wait_list,
                event: call.event,
            };
            to_status(enqueue_semaphore_command(arguments, CL_COMMAND_SEMAPHORE_SIGNAL_KHR, bug))
        });
        clGetEventInfo::intercept(|call| {
            let command_type = COMMAND_TYPES.lock().unwrap().get(&(call.event as usize)).copied();
            let (size, value) = (call.param_value_size, call.param_value);
            match command_type.filter(|_| call.param_name == CL_EVENT_COMMAND_TYPE) {
                Some(command_type) => write_param_value(
                    &command_type.to_ne_bytes(),
                    size,
                    value,
                    call.param_value_size_ret,
                ),
                None => call.forward(),
            }
        });
        clGetPlatformInfo::intercept(|call| {
            let (size, value) = (call.param_value_size, call.param_value);
            let types = CL_SEMAPHORE_TYPE_BINARY_KHR.to_ne_bytes();
            match call.param_name {
                CL_PLATFORM_SEMAPHORE_TYPES_KHR => {
                    write_param_value(&types, size, value, call.param_value_size_ret)
                }
                _ => call.forward(),
            }
        });
    }
}
