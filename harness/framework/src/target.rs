//! The device under test, with the context and queue that a worker's cases share.

use crate::requirement::Requirement;
use clvet_cl::{Context, Device, Queue, Result};
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

pub struct Target {
    queue: Queue,
    other: OnceCell<Queue>,
    requirement_cache: RefCell<HashMap<String, bool>>,
}

impl Target {
    pub fn new(device: &Device) -> Result<Self> {
        clvet_cl::ext::bind_device(device);
        let queue = Queue::new(&Context::new(device)?, 0)?;
        Ok(Self { queue, other: OnceCell::new(), requirement_cache: RefCell::default() })
    }

    pub fn queue(&self) -> &Queue {
        &self.queue
    }

    /// A queue in a second context, made at the first call.
    pub(crate) fn get_foreign_queue(&self) -> Result<&Queue> {
        if let Some(queue) = self.other.get() {
            return Ok(queue);
        }
        let queue = Queue::new(&Context::new(self.queue.device())?, 0)?;
        Ok(self.other.get_or_init(|| queue))
    }

    pub fn meets(&self, requirement: &Requirement) -> Result<bool> {
        if let Some(&met) = self.requirement_cache.borrow().get(requirement.name()) {
            return Ok(met);
        }
        let met = requirement.is_met(&self.queue)?;
        self.requirement_cache.borrow_mut().insert(requirement.name().into(), met);
        Ok(met)
    }

    /// The name of the first unmet requirement. Later ones are not checked: their queries
    /// may belong to the missing feature.
    pub fn find_unmet<'a>(
        &self,
        requirements: impl IntoIterator<Item = &'a Requirement>,
    ) -> Result<Option<String>> {
        for requirement in requirements {
            if !self.meets(requirement)? {
                return Ok(Some(requirement.name().to_owned()));
            }
        }
        Ok(None)
    }
}
