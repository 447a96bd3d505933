//! The errors of the calls that create and use buffers.

mod creation;
mod linear;
mod mapping;
mod rectangular;

use clvet_framework::memory::MemoryFixtures;
use clvet_framework::negative::*;
use clvet_framework::prelude::*;

/// The size of the buffers of a valid call.
const LEN: usize = 64;
/// An offset that overflows to a small value when the size is added.
const OVERFLOWING_OFFSET: usize = 0usize.wrapping_sub(16);
/// A flag that is assigned to no specification or vendor.
pub const UNKNOWN_FLAG: cl_bitfield = 1 << 62;

trait BufferRows<C>: Sized {
    /// The rows for an argument that must be a buffer, of the queue's context, of `len` bytes or
    /// more. `name` is `buffer`, `source` or `target`.
    fn buffer_rows(self, name: &str, len: usize, argument: fn(&mut C) -> &mut cl_mem) -> Self;

    /// The rows for a buffer whose `forbidding_flag` denies the host this access.
    fn access_rows(
        self,
        forbidding_flag: cl_mem_flags,
        argument: fn(&mut C) -> &mut cl_mem,
    ) -> Self;
}

impl<C: Call + Default> BufferRows<C> for NegativeTestTable<C> {
    fn buffer_rows(self, name: &str, len: usize, argument: fn(&mut C) -> &mut cl_mem) -> Self {
        type CreateFunction = fn(&CallFixture, usize) -> Result<cl_mem, TestError>;
        let parameter = match name {
            "source" => "src_buffer",
            "target" => "dst_buffer",
            _ => name,
        };
        let rows: [(&str, &str, cl_int, CreateFunction); 5] = [
            ("null", "is NULL", CL_INVALID_MEM_OBJECT, |_, _| Ok(null_mut())),
            ("other_context", "is of another context", CL_INVALID_CONTEXT, |s, len| {
                s.create_foreign_buffer(len)
            }),
            ("short", "ends 1 byte before the region", CL_INVALID_VALUE, |s, len| {
                s.create_buffer(0, len - 1)
            }),
            (
                "short_sub",
                "is a sub-buffer that ends 1 byte before the region",
                CL_INVALID_VALUE,
                |s, len| s.create_interior_sub_buffer(len - 1),
            ),
            ("image_as", "is an image", CL_INVALID_MEM_OBJECT, |s, _| s.create_small_image()),
        ];
        let add_row = |table: Self,
                       (label, condition, code, create_object): (
            &str,
            &str,
            cl_int,
            CreateFunction,
        )| {
            table.try_row(
                &format!("{label}_{name}"),
                &format!("`{parameter}` {condition}"),
                code,
                move |c, s| set(argument(c), create_object(s, len)?),
            )
        };
        rows.into_iter()
            .fold(self, add_row)
            .with_requirements(requirement::images())
            .with_advisory_codes(CL_INVALID_VALUE)
    }

    fn access_rows(
        self,
        forbidding_flag: cl_mem_flags,
        argument: fn(&mut C) -> &mut cl_mem,
    ) -> Self {
        let rows = [
            (
                "wrong_host_access",
                "the flags of `buffer` allow only the opposite host access",
                forbidding_flag,
            ),
            ("no_host_access", "`buffer` has CL_MEM_HOST_NO_ACCESS", CL_MEM_HOST_NO_ACCESS),
        ];
        let table = rows.into_iter().fold(self, |table, (label, condition, flags)| {
            table
                .try_row(label, condition, CL_INVALID_OPERATION, move |c, s| {
                    set(argument(c), s.create_buffer(flags, LEN)?)
                })
                .since(V1_2)
        });
        table
            .try_row(
                "inherited_host_access",
                "`buffer` inherits flags that forbid this host access",
                CL_INVALID_OPERATION,
                move |c, s| {
                    let parent = s.create_buffer_on(s.queue(), forbidding_flag, 2 * LEN)?;
                    set(
                        argument(c),
                        s.keep_alive(clvet_framework::memory::create_sub_buffer(
                            &parent,
                            0,
                            0..LEN,
                        )?)
                        .raw(),
                    )
                },
            )
            .since(V1_2)
    }
}
