use super::reading;

#[test]
fn a_damaged_file_is_reported_at_its_fault_and_keeps_what_came_before() {
    let deep = "<a>".repeat(100_000) + "hlsl";
    for (name, text, line, kept) in [
        ("a.vcxproj", "<Project>\n<FxCompile Include='a.hlsl'>\n</Project>", 2, 0),
        ("a.vcxproj", &deep, 0, 0),
        ("a.vcxproj", "<\0P\0", 0, 0),
        ("CMakeLists.txt", "add_custom_target(a COMMAND dxc -T ps_6_0 a.hlsl)\nset(A \"\n", 1, 1),
        ("a.cfg", "a.hlsl -T ps\nb.hlsl -T ps -D A={0,1\n", 1, 1),
        ("a.bat", "echo a ^ \ndxc -T ps_6_0 ^ \r\n a.hlsl", 1, 0),
        ("a.ps1", "dxc -T ps_6_0 a.hlsl ` \n -D A", 0, 1),
        ("a.sh", "\ndxc -T ps_6_0 \\ \n a.hlsl", 1, 0),
        ("a.json", "[\n{\"command\": \"dxc\"", 1, 0),
        ("a.log", "cl.exe a.cpp", 0, 0),
    ] {
        let (reading, _) = reading(&[(name, text)]);
        let place = reading.damage.expect(name).location;
        let found = place.file.lines().line_col(place.range.start()).line;
        assert_eq!((found, reading.compiles.len()), (line, kept), "{name}");
    }
}

#[test]
fn endless_and_doubling_scripts_end() {
    for (name, text) in [
        ("a.bat", "set A=dxc\n:again\nset A=%A%%A%\ngoto again"),
        ("a.bat", ":dxc\ncall :dxc\ncall :dxc"),
        ("a.sh", "dxc() { dxc; dxc; }\ndxc"),
        ("a.ps1", "function dxc { dxc; dxc }\ndxc"),
        ("CMakeLists.txt", "function(dxc)\ndxc(${ARGV} ${ARGV} a)\ndxc()\nendfunction()\ndxc()"),
    ] {
        assert!(reading(&[(name, text)]).0.compiles.is_empty(), "{text}");
    }
}

#[test]
fn no_jumble_of_a_language_makes_its_reader_panic() {
    let common =
        "\n|\n| | | |\"|'|(|)|{|}|=|,|;|é|\\|dxc -T ps_6_0 |a.hlsl|*|-D|/|&&|#|$|%|@|\r\n|0";
    let languages = [
        (
            "a.bat",
            "set |if |not |exist |for %%a in (|) do |call |:a|goto |%~dp0|%%~n|%A:~1,-2%|!|^|else |==|/l |/r |shift|&",
        ),
        (
            "a.sh",
            "if |then |fi|for a in |do |done|case |esac| in |f()|${|$(|`|[[ | ]]|%%|<<|A=|local |[|]|elif |while |cd |:-",
        ),
        (
            "a.ps1",
            "if |else |foreach |function |param|$a|$(|@(|`|<#|#>|-eq |+|.Name|Join-Path |& |-not |!|[|]| in |gci ",
        ),
        (
            "CMakeLists.txt",
            "if(|endif()|set(|list(|string(|foreach(|function(|${|$<|>|[[|]]|NOT |AND |GET |REGEX |COMMAND |file(GLOB ",
        ),
        ("a.cfg", " -T |ps|#ifdef |#else|#endif|-m|--|//"),
        ("a.log", "cd |>|C:"),
        ("a.vcxproj", "$(|%(|]::|!| and | or |==|Exists|Filename|Combine"),
    ];
    let mut random = fastrand::Rng::with_seed(15);
    for (name, own) in languages {
        let pieces = Vec::from_iter(common.split('|').chain(own.split('|')).chain(["|"]));
        for _ in 0..60 {
            let mut text =
                String::from_iter((0..200).map(|_| pieces[random.usize(..pieces.len())]));
            if name == "a.vcxproj" {
                let value = text.replace(['"', '&'], "");
                text = format!(
                    r#"<Project><ItemGroup><FxCompile Include="a.hlsl" A="{value}"><B Condition="{value}"/></FxCompile></ItemGroup></Project>"#
                );
            }
            let (reading, _) = reading(&[(name, &text)]);
            assert!(
                reading.compiles.keys().all(|file| file.extension().is_some_and(|it| it == "hlsl")),
                "{text}"
            );
        }
    }
}
