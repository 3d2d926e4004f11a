//! Prints every timing as Markdown tables. Name sections to run only those:
//! `speed`, `notations`, `scaling`, `limits`, `doubt`, `documents`, `streaming`, `setup`, `prompts`.

mod baml;
mod contenders;
mod notations;
mod prompts;
mod scaling;
mod speed;
mod streaming;

fn main() {
    let sections: [(&str, fn()); 9] = [
        ("speed", speed::compare),
        ("notations", notations::compare),
        ("scaling", scaling::workloads),
        ("limits", scaling::hostile),
        ("doubt", scaling::doubt),
        ("documents", scaling::documents),
        ("streaming", streaming::compare),
        ("setup", speed::setup),
        ("prompts", prompts::count),
    ];
    let named: Vec<String> = std::env::args().skip(1).collect();
    if let Some(unknown) = named.iter().find(|name| sections.iter().all(|(known, _)| known != name))
    {
        eprintln!(
            "no section is called {unknown:?}; there are {:?}",
            sections.map(|(name, _)| name)
        );
        std::process::exit(2);
    }
    for (_, run) in sections
        .iter()
        .filter(|(name, _)| named.is_empty() || named.iter().any(|wanted| wanted == name))
    {
        run();
    }
}
