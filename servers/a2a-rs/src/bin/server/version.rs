use std::collections::BTreeMap;

/// The versions of the SDK's crates that were compiled in.
pub fn versions() -> BTreeMap<&'static str, &'static str> {
    let packages = include_str!("../../../Cargo.lock").split("[[package]]");
    packages
        .filter_map(|package| {
            let mut quoted = package.split('"').skip(1).step_by(2);
            quoted.next().zip(quoted.next())
        })
        .filter(|(name, _)| ["a2a-server-lf", "a2a-lf", "a2a-grpc", "a2a-pb"].contains(name))
        .collect()
}
