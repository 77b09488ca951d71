//! The header, as g++ sees it.

use std::fs;
use std::process::Command;

use soa_core::interop::Accessors;

use crate::records::{Odd, bits, layouts, probes, rows, table};

/// What `exchange.cpp` includes.
fn generated() -> String {
    let (mut text, mut instances) = (String::new(), String::new());
    for (index, layout) in layouts().iter().enumerate() {
        // Twice, as a header that two others include.
        text += &Accessors::new::<Odd>(&format!("Odd{index}"), layout).unwrap().cpp().repeat(2);
        text += &Accessors::new::<Odd>(&format!("Const{index}"), layout).unwrap().read_only().cpp();
        instances += &format!("exchange<Const{index}, Odd{index}>, ");
    }
    let statements = probes(&rows(1, 0)[0]).into_iter().map(|probe| {
        let at = probe.indices.iter().fold("row".to_owned(), |at, i| format!("{at}, {i}"));
        let name = probe.name;
        format!(
            "show(reader.get_{name}({at}));
             writer.set_{name}({at}, next(values, writer.get_{name}({at})));\n"
        )
    });
    let statements: String = statements.collect();
    format!(
        "{text}
        template <class Reader, class Writer>
        void exchange(char* bytes, u64 rows, u64 column_len, std::FILE* values) {{
            const Reader reader(static_cast<const char*>(bytes), column_len);
            const Writer writer(bytes, column_len);
            for (u64 row = 0; row < rows; ++row) {{ {statements} }}
        }}
        void (*const layouts[])(char*, u64, u64, std::FILE*) = {{ {instances} }};\n"
    )
}

pub fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn cpp_and_rust_read_what_the_other_wrote_in_every_layout() {
    if Command::new("g++").arg("--version").output().is_err() {
        return soa_testing::skip("g++ is absent; install it (apt install g++)");
    }
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| folder.path().join(name);
    fs::write(file("generated.h"), generated()).unwrap();
    fs::write(file("exchange.cpp"), include_str!("exchange.cpp")).unwrap();
    run(Command::new("g++")
        .args(["-std=c++11", "-O2", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"])
        .args([file("exchange.cpp"), "-o".into(), file("exchange")]));

    for (index, layout) in layouts().iter().enumerate() {
        for len in [0, 1, 33, 200] {
            let (before, after) = (rows(len, 1), rows(len, 2));
            let table = table(&before, layout);
            let values: String = bits(&after).iter().map(|bits| format!("{bits}\n")).collect();
            fs::write(file("table"), table.as_bytes()).unwrap();
            fs::write(file("values"), values).unwrap();
            let printed = run(Command::new(file("exchange"))
                .args([index, len, table.column_len()].map(|number| number.to_string()))
                .args([file("table"), file("values")]));

            let seen: Vec<u64> = printed.lines().map(|line| line.parse().unwrap()).collect();
            assert_eq!(seen, bits(&before), "{len} rows as {layout:?}");
            let written = table.with_bytes(&fs::read(file("table")).unwrap()).unwrap();
            assert_eq!(written.to_vec(), after, "{len} rows as {layout:?}");
        }
    }
}
