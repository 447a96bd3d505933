//! Samplers, queries, and devices without images.

use crate::images::samplers;
use clvet_cl::{create, raw};
use clvet_framework::image::fixtures::{BUFFER_SIZE, create_small_image};
use clvet_framework::image::{
    Access, ImageConfig, ImageDesc, ImageType, config, constants, requirements,
};
use clvet_framework::negative::*;
use clvet_framework::prelude::*;

rules! {
    /// clRetainSampler and clReleaseSampler return `CL_INVALID_SAMPLER` if `sampler` is NULL.
    SAMPLER_NULL: api("clRetainSampler", V1_0).validation();
    /// On a device without images, the creation of an image or a sampler fails with
    /// `CL_INVALID_OPERATION`, or for an image with the code of an unsupported size or format.
    IMAGE_UNSUPPORTED: api("clCreateImageWithProperties", V1_0).validation();
}

fn get_image_info() -> NegativeTestTable<clGetImageInfo> {
    NegativeTestTable::new(|s| {
        Ok(clGetImageInfo {
            image: create_small_image(s, ImageType::Image2d, 0)?,
            param_name: CL_IMAGE_WIDTH,
            param_value_size_ret: s.allocate_list(&[0]),
            ..default()
        })
    })
    .query_rows(CL_INVALID_MEM_OBJECT)
    .try_row("image_is_buffer", "`image` is a buffer", CL_INVALID_MEM_OBJECT, |c, s| {
        set(&mut c.image, s.create_buffer(0, BUFFER_SIZE)?)
    })
}
register_negative_tests!(get_image_info, spec: spec::api("clGetImageInfo", V1_0), requires: [requirement::images()]);

fn get_supported_image_formats() -> NegativeTestTable<clGetSupportedImageFormats> {
    NegativeTestTable::new(|s| {
        Ok(clGetSupportedImageFormats {
            context: s.context().raw(),
            flags: CL_MEM_READ_ONLY,
            image_type: CL_MEM_OBJECT_IMAGE2D,
            num_entries: 1,
            image_formats: s.allocate_host(BUFFER_SIZE).cast(),
            num_image_formats: s.allocate_list(&[0]),
        })
    })
    .null_row("null_context", CL_INVALID_CONTEXT)
    .row("unknown_flag", "`flags` has an undefined bit", CL_INVALID_VALUE, |c, _| {
        c.flags |= 1 << 15
    })
    .row(
        "read_only_and_write_only",
        "`flags` has CL_MEM_READ_ONLY and CL_MEM_WRITE_ONLY",
        CL_INVALID_VALUE,
        |c, _| c.flags |= CL_MEM_WRITE_ONLY,
    )
    .row("type_is_buffer", "`image_type` is CL_MEM_OBJECT_BUFFER", CL_INVALID_VALUE, |c, _| {
        c.image_type = CL_MEM_OBJECT_BUFFER
    })
    .row("type_zero", "`image_type` is 0", CL_INVALID_VALUE, |c, _| c.image_type = 0)
    .row(
        "no_entries",
        "`num_entries` is 0 and `image_formats` is not NULL",
        CL_INVALID_VALUE,
        |c, _| c.num_entries = 0,
    )
}
register_negative_tests!(get_supported_image_formats, spec: spec::api("clGetSupportedImageFormats", V1_0), requires: [requirement::images()]);

fn create_sampler() -> NegativeTestTable<clCreateSampler> {
    NegativeTestTable::new(|s| {
        let (addressing_mode, filter_mode) = (CL_ADDRESS_CLAMP, CL_FILTER_NEAREST);
        Ok(clCreateSampler {
            context: s.context().raw(),
            addressing_mode,
            filter_mode,
            ..default()
        })
    })
    .null_row("null_context", CL_INVALID_CONTEXT)
    .row("unknown_addressing", "`addressing_mode` is undefined", CL_INVALID_VALUE, |c, _| {
        c.addressing_mode = CL_FILTER_LINEAR
    })
    .row("unknown_filter", "`filter_mode` is undefined", CL_INVALID_VALUE, |c, _| {
        c.filter_mode = CL_ADDRESS_CLAMP
    })
}
register_negative_tests!(create_sampler, spec: spec::api("clCreateSampler", V1_0), requires: [requirement::images()]);

fn create_sampler_with_properties() -> NegativeTestTable<clCreateSamplerWithProperties> {
    let table = NegativeTestTable::new(|s| {
        Ok(clCreateSamplerWithProperties {
            context: s.context().raw(),
            sampler_properties: s.allocate_list(&[0]),
            ..default()
        })
    });
    let lists: [(&str, &str, &[[cl_uint; 2]]); 6] = [
        ("unknown_property", "a property name is undefined", &[[0x7fff_fff0, 1]]),
        (
            "unknown_addressing",
            "the addressing mode is undefined",
            &[[CL_SAMPLER_ADDRESSING_MODE, CL_FILTER_LINEAR]],
        ),
        (
            "unknown_filter",
            "the filter mode is undefined",
            &[[CL_SAMPLER_FILTER_MODE, CL_ADDRESS_CLAMP]],
        ),
        (
            "coordinates_twice",
            "CL_SAMPLER_NORMALIZED_COORDS is repeated",
            &[[CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE]; 2],
        ),
        (
            "addressing_twice",
            "CL_SAMPLER_ADDRESSING_MODE is repeated",
            &[[CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP]; 2],
        ),
        (
            "filter_twice",
            "CL_SAMPLER_FILTER_MODE is repeated",
            &[[CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST]; 2],
        ),
    ];
    lists.into_iter().fold(
        table.null_row("null_context", CL_INVALID_CONTEXT),
        |table, (label, condition, pairs)| {
            table.try_row(label, condition, CL_INVALID_VALUE, move |c, s| {
                set(&mut c.sampler_properties, s.allocate_list(&constants::to_property_list(pairs)))
            })
        },
    )
}
register_negative_tests!(
    create_sampler_with_properties,
    spec: spec::api("clCreateSamplerWithProperties", V2_0),
    requires: [requirement::images(), requirement::version(2, 0)],
);

fn create_fixture_sampler(s: &CallFixture) -> Result<cl_sampler, TestError> {
    Ok(s.keep_alive(samplers::create_default(s)?).raw())
}

fn get_sampler_info() -> NegativeTestTable<clGetSamplerInfo> {
    NegativeTestTable::new(|s| {
        Ok(clGetSamplerInfo {
            sampler: create_fixture_sampler(s)?,
            param_name: CL_SAMPLER_FILTER_MODE,
            param_value_size_ret: s.allocate_list(&[0]),
            ..default()
        })
    })
    .query_rows(CL_INVALID_SAMPLER)
}
register_negative_tests!(get_sampler_info, spec: spec::api("clGetSamplerInfo", V1_0), requires: [requirement::images()]);

fn null_sampler(t: &mut Test, (name, call): (&str, unsafe fn(cl_sampler) -> cl_int)) -> TestResult {
    // SAFETY: a null handle is an error that the specification defines.
    let code = unsafe { call(null_mut()) };
    t.expect_code(&format!("{name}(sampler = NULL)"), code, &[CL_INVALID_SAMPLER])
}
register!(
    null_sampler,
    rule: SAMPLER_NULL,
    subcases: named([
        ("retain", ("clRetainSampler", raw::clRetainSampler as unsafe fn(_) -> _)),
        ("release", ("clReleaseSampler", raw::clReleaseSampler)),
    ]),
);

#[derive(Clone, Copy, Debug)]
enum EntryPoint {
    Image,
    ImageWithProperties,
    Image2d,
    Image3d,
    Sampler,
    SamplerWithProperties,
}

fn without_image_support(t: &mut Test, entry_point: EntryPoint) -> TestResult {
    let desc =
        ImageDesc::new(t, ImageConfig::new(ImageType::Image2d, Access::ReadOnly, config::RGBA8))?;
    let (context, format, image_desc) =
        (t.context().raw(), &desc.to_image_format(), &desc.to_image_desc(null_mut()));
    // SAFETY: the context is live, the descriptors are valid, and `host_ptr` is null.
    let result = unsafe {
        match entry_point {
            EntryPoint::Image => {
                create!(Memory, clCreateImage(context, 0, format, image_desc, null_mut()))
            }
            EntryPoint::ImageWithProperties => create!(
                Memory,
                clCreateImageWithProperties(context, null(), 0, format, image_desc, null_mut())
            ),
            EntryPoint::Image2d => {
                create!(Memory, clCreateImage2D(context, 0, format, 2, 2, 0, null_mut()))
            }
            EntryPoint::Image3d => {
                create!(Memory, clCreateImage3D(context, 0, format, 2, 2, 2, 0, 0, null_mut()))
            }
            EntryPoint::Sampler => create!(
                Sampler,
                clCreateSampler(context, CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST)
            ),
            EntryPoint::SamplerWithProperties => {
                create!(Sampler, clCreateSamplerWithProperties(context, null()))
            }
        }
    };
    let code = result.err().and_then(|error| error.code()).unwrap_or(CL_SUCCESS);
    // Such a device supports no size and no format either.
    let allowed = [CL_INVALID_OPERATION, CL_INVALID_IMAGE_SIZE, CL_IMAGE_FORMAT_NOT_SUPPORTED];
    let is_sampler = matches!(entry_point, EntryPoint::Sampler | EntryPoint::SamplerWithProperties);
    let name = format!("clCreate{entry_point:?}").replace("2d", "2D").replace("3d", "3D");
    t.expect_code(&name, code, if is_sampler { &allowed[..1] } else { &allowed })
}
register!(
    without_image_support,
    rule: IMAGE_UNSUPPORTED,
    requires: [requirements::no_images()],
    subcases: entry_points(),
);

fn entry_points() -> ParamSet<EntryPoint> {
    use EntryPoint::*;
    variants([Image, ImageWithProperties, Image2d, Image3d, Sampler, SamplerWithProperties])
        .with_requirements(|entry_point| match entry_point {
            ImageWithProperties => Some(requirement::version(3, 0)),
            SamplerWithProperties => Some(requirement::version(2, 0)),
            _ => None,
        })
}
