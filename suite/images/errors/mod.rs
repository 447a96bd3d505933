//! The calls on images and samplers that a driver must reject.

mod commands;
mod create;
mod objects;
