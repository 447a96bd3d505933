//! The memory layout of structs, unions and arrays: each member is at the next multiple of its
//! alignment.

use clvet_core::Type;

#[derive(Clone, Debug)]
pub enum Shape {
    Plain(Type),
    Array(Box<Shape>, usize),
    Struct(Vec<Shape>),
    /// A struct with no padding between its members.
    Packed(Vec<Shape>),
    /// The first member is the active one.
    Union(Vec<Shape>),
}

/// A scalar or vector inside a shape.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Leaf {
    /// The member and index expression after the variable's name, such as `.m1[2]`.
    pub path: String,
    pub ty: Type,
    pub offset: usize,
}

impl Shape {
    pub fn alignment(&self) -> usize {
        match self {
            Self::Plain(ty) => ty.bytes(),
            Self::Array(element, _) => element.alignment(),
            Self::Packed(_) => 1,
            Self::Struct(members) | Self::Union(members) => {
                members.iter().map(Self::alignment).max().unwrap_or(1)
            }
        }
    }

    pub fn size(&self) -> usize {
        let end = match self {
            Self::Plain(ty) => ty.bytes(),
            Self::Union(members) => members.iter().map(Self::size).max().unwrap_or(0),
            _ => self.list_children().last().map_or(0, |(_, child, offset)| offset + child.size()),
        };
        end.next_multiple_of(self.alignment())
    }

    /// The elements or active members, each with its path and offset.
    fn list_children(&self) -> Vec<(String, &Shape, usize)> {
        let members = match self {
            Self::Plain(_) => return Vec::new(),
            Self::Array(element, len) => {
                let child = |index| (format!("[{index}]"), &**element, index * element.size());
                return (0..*len).map(child).collect();
            }
            Self::Union(members) => &members[..1],
            Self::Struct(members) | Self::Packed(members) => members,
        };
        let (mut children, mut end) = (Vec::new(), 0usize);
        for (index, member) in members.iter().enumerate() {
            let alignment = if matches!(self, Self::Packed(_)) { 1 } else { member.alignment() };
            let offset = end.next_multiple_of(alignment);
            children.push((format!(".m{index}"), member, offset));
            end = offset + member.size();
        }
        children
    }

    pub fn list_leaves(&self) -> Vec<Leaf> {
        if let Self::Plain(ty) = *self {
            return vec![Leaf { path: String::new(), ty, offset: 0 }];
        }
        let mut leaves = Vec::new();
        for (child_path, child, start) in self.list_children() {
            leaves.extend(child.list_leaves().into_iter().map(|Leaf { path, ty, offset }| Leaf {
                path: format!("{child_path}{path}"),
                ty,
                offset: start + offset,
            }));
        }
        leaves
    }

    /// The C declaration of the variable `name`, without the semicolon.
    pub fn format_declaration(&self, name: &str) -> String {
        let (keyword, members) = match self {
            Self::Plain(ty) => return format!("{ty} {name}"),
            Self::Array(element, len) => {
                return element.format_declaration(&format!("{name}[{len}]"));
            }
            Self::Struct(members) => ("struct", members),
            Self::Packed(members) => ("struct __attribute__((packed))", members),
            Self::Union(members) => ("union", members),
        };
        let member = |(index, member): (usize, &Shape)| {
            member.format_declaration(&format!("m{index}")) + "; "
        };
        let members: String = members.iter().enumerate().map(member).collect();
        format!("{keyword} {{ {members}}} {name}")
    }

    /// A braced initializer that takes an expression for each leaf from `values`.
    pub fn format_initializer(&self, values: &mut dyn Iterator<Item = String>) -> String {
        if let Self::Plain(_) = self {
            return values.next().expect("there is a value for each leaf");
        }
        let children: Vec<_> =
            self.list_children().iter().map(|child| child.1.format_initializer(values)).collect();
        format!("{{{}}}", children.join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::Shape::*;
    use super::*;
    use clvet_core::Scalar::{self, *};
    use clvet_core::WIDTHS;
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    #[test]
    fn a_struct_is_padded_unless_it_is_packed() {
        let members = vec![Plain(I8.times(1)), Array(Plain(F32.times(3)).into(), 2)];
        let offsets =
            |shape: &Shape| shape.list_leaves().iter().map(|l| l.offset).collect::<Vec<_>>();
        let (padded, packed) = (Struct(members.clone()), Packed(members));
        assert_eq!((offsets(&padded), padded.size()), (vec![0, 16, 32], 48));
        assert_eq!((offsets(&packed), packed.size()), (vec![0, 1, 17], 33));
        assert_eq!(padded.format_declaration("s"), "struct { char m0; float3 m1[2]; } s");
        assert_eq!(padded.format_initializer(&mut (1..).map(|n: u8| n.to_string())), "{1, {2, 3}}");
    }

    fn shapes() -> impl Strategy<Value = Shape> {
        let plain = (select(&Scalar::ALL[..]), select(&WIDTHS[..]));
        plain.prop_map(|(scalar, width)| Plain(scalar.times(width))).prop_recursive(
            3,
            20,
            4,
            |inner| {
                let members = || prop::collection::vec(inner.clone(), 1..4);
                prop_oneof![
                    members().prop_map(Struct),
                    members().prop_map(Union),
                    (inner.clone(), 1..4usize)
                        .prop_map(|(element, len)| Array(element.into(), len)),
                ]
            },
        )
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn leaves_are_aligned_in_order_and_inside(shape in shapes()) {
            let mut end = 0;
            for leaf in shape.list_leaves() {
                prop_assert!(leaf.offset >= end && leaf.offset % leaf.ty.bytes() == 0);
                end = leaf.offset + leaf.ty.bytes();
            }
            prop_assert!(end <= shape.size() && shape.size() % shape.alignment() == 0);
        }
    }
}
