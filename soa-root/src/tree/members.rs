//! The column of a `TBranchElement`: a whole collection, or one member of a split object.

use super::encoding::{Encoding, POINTER};
use super::layout::{DEEPEST, Found, Frame, Layout, OBJECTS, STRINGS, Step};
use super::object::{Object, Objects};
use super::streamers::Member;
use crate::column::Number;
use crate::error::Result;

// The values of `fType` for a split `TClonesArray` or collection, and for their members.
const SPLIT_COLLECTIONS: [i64; 2] = [3, 4];
const MEMBERS_OF_COLLECTIONS: [i64; 2] = [31, 41];

/// The templates that are stored as a length and then the items.
const SEQUENCES: [&str; 9] = [
    "vector",
    "ROOT::VecOps::RVec",
    "ROOT::RVec",
    "list",
    "forward_list",
    "deque",
    "set",
    "multiset",
    "unordered_set",
];

/// Whether the branches below `branch` have a member of each of its items.
pub(super) fn is_collection(branch: &Object) -> bool {
    branch.integer("fType").is_ok_and(|role| SPLIT_COLLECTIONS.contains(&role))
}

/// The column of `branch`, unless it only stands for the branches below it.
pub(super) fn column(objects: &Objects, branch: &Object, is_split: bool) -> Result<Option<Found>> {
    let leaf = objects.array(branch, "fLeaves")?.first().copied().flatten();
    let (role, index) = (branch.integer("fType")?, branch.integer("fID")?);
    if SPLIT_COLLECTIONS.contains(&role) {
        // ROOT's name for the leaf with the collection's length.
        let (suffix, type_name) = (Some("_".into()), "int32_t".into());
        let layout = Layout::new(Encoding::Plain(Number::I32), Vec::new(), Vec::new());
        return Ok(Some(Found { suffix, leaf, type_name, layout }));
    }
    // An object or a base class without members has no branches below it, and no data.
    if is_split || index == -2 || matches!(role, 1 | 2) {
        return Ok(None);
    }
    let class = branch.text("fClassName")?;
    let (type_name, layout) = if index < 0 {
        (class.into(), container(class, Vec::new()))
    } else if let Some(member) = find_member(objects, branch, class, index)? {
        objects.record.spend((member.type_name.len() + member.comment.len()) / 8)?;
        let is_listed = MEMBERS_OF_COLLECTIONS.contains(&role);
        let is_counted_twice = is_listed && !member.counter.is_empty();
        let counter =
            branch.pointer(if is_counted_twice { "fBranchCount2" } else { "fBranchCount" })?;
        let layout = member_layout(member, is_listed).map(|layout| Layout { counter, ..layout });
        (member_type(member, is_listed), layout)
    } else {
        (format!("a member of {class}"), Err("the file does not describe its class".into()))
    };
    Ok(Some(Found { suffix: None, leaf, type_name, layout }))
}

fn find_member<'a>(
    objects: &Objects<'a>,
    branch: &Object,
    class: &str,
    index: i64,
) -> Result<Option<&'a Member>> {
    let versions = objects.streamers.versions(class);
    objects.record.spend(versions.len())?;
    let checksum = branch.integer("fCheckSum").ok();
    let version = branch.integer("fClassVersion")?.unsigned_abs();
    let class = (versions.iter().find(|one| Some(one.checksum.into()) == checksum))
        .or_else(|| versions.iter().find(|one| u64::from(one.version) == version));
    let Some(class) = class else { return Ok(None) };
    let name = branch.name.rsplit('.').next().and_then(|name| name.split('[').next());
    let is_named = |member: &&Member| Some(&*member.name) == name;
    let indexed = usize::try_from(index).ok().and_then(|index| class.members.get(index));
    if indexed.as_ref().is_some_and(is_named) {
        return Ok(indexed);
    }
    // The index also counts members that only the writer's conversion rules had.
    objects.record.spend(class.members.len() / 8)?;
    Ok(class.members.iter().find(is_named).or(indexed))
}

fn member_type(member: &Member, is_listed: bool) -> String {
    let mut name = if member.is_base { member.name.clone() } else { member.type_name.clone() };
    name.extend(is_listed.then_some("[]"));
    name.extend(member.dimensions.iter().map(|len| format!("[{len}]")));
    name
}

/// `is_listed` says that an entry has this member of each object in a collection.
fn member_layout(member: &Member, is_listed: bool) -> Result<Layout, String> {
    let mut steps = Vec::from_iter(is_listed.then_some(Step::Rest));
    let arrays = member.dimensions.iter().map(|&len| Step::Array(len));
    match Encoding::of_member(member.code, &member.comment) {
        Some(encoding) if member.code < POINTER => {
            Layout::new(encoding, steps, member.dimensions.clone())
        }
        Some(encoding) if member.dimensions.is_empty() => {
            steps.push(if is_listed { Step::FlaggedCounted } else { Step::FlaggedRest });
            Layout::new(encoding, steps, Vec::new())
        }
        Some(_) => Err("arrays of pointers are not read".into()),
        None if member.type_name.starts_with("TArray") && !member.dimensions.is_empty() => {
            Err(OBJECTS.into())
        }
        None => {
            steps.extend(arrays);
            container(&member.type_name, steps)
        }
    }
}

/// The layout of a container of numbers, inside the levels `steps`.
fn container(type_name: &str, mut steps: Vec<Step>) -> Result<Layout, String> {
    if let Some(encoding) = Encoding::of_tarray(type_name) {
        steps.push(Step::Prefixed);
        return Layout::new(encoding, steps, Vec::new());
    }
    let (outer, mut item) = (steps.len(), type_name);
    while let Some(inner) = item_type(item).filter(|_| steps.len() <= DEEPEST) {
        steps.push(Step::Prefixed);
        item = inner;
    }
    // ROOT packs the items as if the member's comment had no range.
    let encoding = Encoding::of_name(item, "").filter(|_| steps.len() > outer);
    let reason = || match item.split('<').next().unwrap_or(item) {
        "string" | "TString" | "char*" | "const char*" => STRINGS,
        "map" | "multimap" | "unordered_map" | "unordered_multimap" => {
            "maps that are not split into branches are not read"
        }
        _ if item.ends_with('*') => "pointers to objects are not read",
        _ => OBJECTS,
    };
    let layout = Layout::new(encoding.ok_or_else(reason)?, steps, Vec::new())?;
    Ok(Layout { frame: Frame::Versioned, ..layout })
}

/// `T`, if the type is a sequence of it.
fn item_type(type_name: &str) -> Option<&str> {
    let (template, arguments) = type_name.strip_suffix('>')?.split_once('<')?;
    let template = template.trim_start_matches("const ").trim_start_matches("std::");
    if template == "bitset" {
        return Some("bool");
    }
    // An allocator or a comparison may follow.
    let mut depth = 0;
    let first = arguments.split(|letter| {
        depth += i64::from(letter == '<') - i64::from(letter == '>');
        letter == ',' && depth == 0
    });
    first.map(str::trim).next().filter(|_| SEQUENCES.contains(&template))
}
