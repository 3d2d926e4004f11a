//! Prints every timing as Markdown tables. Name sections to run only those.
//!
//! With `--no-default-features`, the peers are not built and their sections are left out.

mod calls;
#[cfg(feature = "peers")]
mod peers;
mod replies;
mod scaling;

fn main() {
    let sections: &[(&str, fn())] = &[
        ("speed", replies::framed),
        ("reports", replies::reports),
        ("logged", replies::logged),
        ("setup", replies::setup),
        ("scaling", scaling::workloads),
        ("limits", scaling::hostile),
        ("calls", calls::streamed),
        ("doubt", scaling::doubt),
        ("documents", scaling::documents),
        #[cfg(feature = "peers")]
        ("peers", peers::speed::compare),
        #[cfg(feature = "peers")]
        ("notations", peers::notations::compare),
        #[cfg(feature = "peers")]
        ("streaming", peers::streaming::compare),
        #[cfg(feature = "peers")]
        ("prompts", peers::prompts::count),
    ];
    let named: Vec<String> = std::env::args().skip(1).collect();
    if let Some(unknown) = named.iter().find(|name| sections.iter().all(|(known, _)| known != name))
    {
        eprintln!(
            "no section is called {unknown:?}; there are {:?}",
            Vec::from_iter(sections.iter().map(|(name, _)| name))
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
