//! Reference counts and destructor callbacks.

use crate::negative::CallFixture;
use crate::prelude::*;
use clvet_cl::info::Query;
use clvet_cl::{Object, ObjectKind, call, check_code};
use std::sync::{Arc, Mutex};
use std::time::Duration;

rules! {
    /// The reference count of a new object is 1.
    REFERENCE_COUNT_STARTS_AT_ONE: api("_glossary", V1_0).query().open("The reference count may include references that the implementation holds.");
}

type ReferenceFunction = unsafe fn(*mut c_void) -> cl_int;
type DestructorCallback = unsafe extern "C" fn(*mut c_void, *mut c_void);
type RegisterFunction = unsafe fn(*mut c_void, Option<DestructorCallback>, *mut c_void) -> cl_int;

/// For the entry point of each query: its reference count, and how its object is retained and
/// released.
const COUNT_NAMES: [[&str; 4]; 9] = [
    ["clGetContextInfo", "CL_CONTEXT_REFERENCE_COUNT", "clRetainContext", "clReleaseContext"],
    ["clGetDeviceInfo", "CL_DEVICE_REFERENCE_COUNT", "clRetainDevice", "clReleaseDevice"],
    ["clGetEventInfo", "CL_EVENT_REFERENCE_COUNT", "clRetainEvent", "clReleaseEvent"],
    ["clGetKernelInfo", "CL_KERNEL_REFERENCE_COUNT", "clRetainKernel", "clReleaseKernel"],
    ["clGetMemObjectInfo", "CL_MEM_REFERENCE_COUNT", "clRetainMemObject", "clReleaseMemObject"],
    ["clGetProgramInfo", "CL_PROGRAM_REFERENCE_COUNT", "clRetainProgram", "clReleaseProgram"],
    [
        "clGetCommandQueueInfo",
        "CL_QUEUE_REFERENCE_COUNT",
        "clRetainCommandQueue",
        "clReleaseCommandQueue",
    ],
    [
        "clGetCommandBufferInfoKHR",
        "CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR",
        "clRetainCommandBufferKHR",
        "clReleaseCommandBufferKHR",
    ],
    [
        "clGetSemaphoreInfoKHR",
        "CL_SEMAPHORE_REFERENCE_COUNT_KHR",
        "clRetainSemaphoreKHR",
        "clReleaseSemaphoreKHR",
    ],
];

/// The names of the reference count that `entry_point` queries, of the retain and of the release.
fn get_count_names(entry_point: &str) -> [&'static str; 3] {
    match COUNT_NAMES.iter().find(|row| row[0] == entry_point) {
        Some(&[_, names @ ..]) => names,
        None => ["the reference count", "the retain function", "the release function"],
    }
}

/// Expects `count_query` to return 1 for the new `object`, and each retain and release to change
/// that by `step`. A count that is only higher by a constant is advisory.
///
/// # Safety
/// `object` is live, and `retain` and `release` are the functions of its type.
pub unsafe fn expect_reference_counts(
    t: &Test,
    object: *mut c_void,
    count_query: Query,
    [retain, release]: [ReferenceFunction; 2],
    step: cl_uint,
) -> TestResult {
    let [count_name, retain_name, release_name] = get_count_names(count_query.entry_name());
    let mut counts = vec![count_query.read_value::<cl_uint>()?];
    for (name, function) in [[(retain_name, retain); 2], [(release_name, release); 2]].concat() {
        // SAFETY: the caller guarantees `object`, and each release follows a retain.
        check_code(name, unsafe { function(object) })?;
        counts.push(count_query.read_value()?);
    }
    let expected = [0, 1, 2, 1, 0].map(|retain_count| 1 + retain_count * step);
    let label =
        format!("{count_name} after creation and after each of two retains and two releases");
    let check = || t.expect_value(&label, &*counts, &expected);
    let offset = counts[0].saturating_sub(1);
    let differs_by_offset = counts.iter().map(|count| count.wrapping_sub(offset)).eq(expected);
    // The count of a root device, whose `step` is 0, is specified exactly.
    if step != 0 && offset != 0 && differs_by_offset {
        return t.check_rule(REFERENCE_COUNT_STARTS_AT_ONE, check);
    }
    check()
}

/// Expects `retain` and `release` to reject a null object with `invalid_code`. `count_query` is the
/// reference count of their object type.
///
/// # Safety
/// `retain` and `release` are entry points that take only an object.
pub unsafe fn expect_null_rejected(
    t: &Test,
    count_query: &Query,
    [retain, release]: [ReferenceFunction; 2],
    invalid_code: cl_int,
) -> TestResult {
    let [_, retain_name, release_name] = get_count_names(count_query.entry_name());
    [(retain_name, retain), (release_name, release)].into_iter().try_for_each(|(name, function)| {
        // SAFETY: a null object is an error that the specification defines.
        let code = unsafe { function(std::ptr::null_mut()) };
        t.expect_code(&format!("{name}(NULL)"), code, &[invalid_code])
    })
}

/// Waits until `has_run`, for a callback from a driver's thread. The timeout is at least 10 s.
pub fn wait_for_callback(has_run: impl Fn() -> bool) {
    crate::failure_info::record_callbacks();
    (0..10_000)
        .take_while(|_| !has_run())
        .for_each(|_| std::thread::sleep(Duration::from_millis(1)));
}

/// A log of the calls of destructor callbacks, which are identified by a number.
#[derive(Default)]
pub struct DestructorLog(Arc<Calls>);

/// The `id` of each call, and whether it received the object that it was registered on.
type Calls = Mutex<Vec<(u32, bool)>>;

struct UserData {
    calls: Arc<Calls>,
    id: u32,
    object: usize,
}

impl DestructorLog {
    /// # Safety
    /// `object` is live, and `register` sets a destructor callback on its type.
    pub unsafe fn register_callback(
        &self,
        register: RegisterFunction,
        object: *mut c_void,
        id: u32,
    ) -> TestResult {
        unsafe extern "C" fn record_call(object: *mut c_void, user_data: *mut c_void) {
            // SAFETY: this is the value that is leaked below, so it is also valid in a second call.
            let user_data = unsafe { &*user_data.cast::<UserData>() };
            let is_same_object = object as usize == user_data.object;
            user_data.calls.lock().unwrap().push((user_data.id, is_same_object));
        }
        let user_data = UserData { calls: self.0.clone(), id, object: object as usize };
        let user_data = std::ptr::from_mut(clvet_core::leak(user_data)).cast();
        // SAFETY: the caller guarantees `object`, and `user_data` is never freed.
        Ok(check_code("clSet*DestructorCallback", unsafe {
            register(object, Some(record_call), user_data)
        })?)
    }

    /// Expects exactly the callbacks `expected` so far, in that order, each with its own object.
    /// `condition` completes the label of the check.
    pub fn expect_calls(&self, t: &Test, condition: &str, expected: &[u32]) -> TestResult {
        wait_for_callback(|| self.0.lock().unwrap().len() >= expected.len());
        let calls = self.0.lock().unwrap();
        let ids: Vec<_> = calls.iter().map(|call| call.0).collect();
        t.expect_value(
            &format!("the sequence of destructor callbacks {condition}"),
            &*ids,
            expected,
        )?;
        t.expect(calls.iter().all(|call| call.1), || {
            "a destructor callback received an object other than its own".into()
        })
    }
}

/// A destructor callback that does nothing.
pub extern "C" fn ignore_destruction(_object: *mut c_void, _user_data: *mut c_void) {}

/// Keeps the reference count of an object balanced around a retain or a release in a negative test.
pub trait BalancedReferences {
    fn prepare_retain(&self, kind: ObjectKind, object: *mut c_void) -> *mut c_void;
    fn prepare_release(
        &self,
        kind: ObjectKind,
        object: *mut c_void,
    ) -> Result<*mut c_void, TestError>;
}

fn retain_object(kind: ObjectKind, object: *mut c_void) -> clvet_cl::Result<()> {
    // SAFETY: a negative test passes only live handles here.
    unsafe {
        match kind {
            ObjectKind::Context => call!(clRetainContext(object)),
            ObjectKind::Device => call!(clRetainDevice(object)),
            ObjectKind::Event => call!(clRetainEvent(object)),
            ObjectKind::Kernel => call!(clRetainKernel(object)),
            ObjectKind::Memory => call!(clRetainMemObject(object)),
            ObjectKind::Program => call!(clRetainProgram(object)),
            ObjectKind::Queue => call!(clRetainCommandQueue(object)),
            ObjectKind::Sampler => call!(clRetainSampler(object)),
        }
    }
}

/// Releases `object` after the call, if the success of the call equals `on_success`.
fn release_after_call(
    fixture: &CallFixture,
    on_success: bool,
    kind: ObjectKind,
    object: *mut c_void,
) {
    fixture.add_cleanup(move |succeeded| {
        if succeeded == on_success {
            // SAFETY: in this case, `object` has one reference that nothing else owns.
            unsafe { Object::adopt(kind, "clRetain*", object) }?;
        }
        Ok(())
    });
}

impl BalancedReferences for CallFixture<'_, '_> {
    fn prepare_retain(&self, kind: ObjectKind, object: *mut c_void) -> *mut c_void {
        release_after_call(self, true, kind, object);
        object
    }

    fn prepare_release(
        &self,
        kind: ObjectKind,
        object: *mut c_void,
    ) -> Result<*mut c_void, TestError> {
        retain_object(kind, object)?;
        release_after_call(self, false, kind, object);
        Ok(object)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::ptr::without_provenance_mut;

    /// Calls the callback at once, with the object at address 8.
    unsafe fn call_back(
        _: *mut c_void,
        callback: Option<DestructorCallback>,
        user_data: *mut c_void,
    ) -> cl_int {
        // SAFETY: `user_data` was registered with `callback`.
        unsafe { callback.unwrap()(without_provenance_mut(8), user_data) };
        CL_SUCCESS
    }

    #[test]
    fn the_log_has_each_id_and_whether_the_object_was_its_own() {
        let log = DestructorLog::default();
        for (id, address) in [(1, 8), (2, 16)] {
            // SAFETY: `call_back` does not dereference the object.
            unsafe { log.register_callback(call_back, without_provenance_mut(address), id) }
                .unwrap();
        }
        assert_eq!(*log.0.lock().unwrap(), [(1, true), (2, false)]);
    }

    #[test]
    fn the_names_of_a_row_are_of_one_object_type() {
        for [entry_point, ..] in COUNT_NAMES {
            let object_type = entry_point["clGet".len()..].replace("Info", "");
            let [_, retain, release] = get_count_names(entry_point);
            assert_eq!(retain, format!("clRetain{object_type}"));
            assert_eq!(release, format!("clRelease{object_type}"));
        }
    }
}
