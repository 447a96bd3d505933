//! A struct for each core entry point, named after it, whose fields are the arguments of one call.
//!
//! ```
//! use clvet_cl::calls::clCreateBuffer;
//! use clvet_cl::sys::CL_MEM_READ_ONLY;
//!
//! // The other arguments are zero or null.
//! let call = clCreateBuffer { flags: CL_MEM_READ_ONLY, size: 64, ..Default::default() };
//! assert!(format!("{call:?}").contains("context = NULL, flags = CL_MEM_READ_ONLY, size = 64"));
//! ```

pub use crate::call::Call;
pub use crate::structs::core::*;
