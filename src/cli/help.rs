//! Argument parsing, with help and usage errors in the user's language.

use std::io::{self, Write};
use std::{env, process};

use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, Command, CommandFactory, FromArgMatches, ValueEnum};

use super::Cli;
use super::output::{ERROR_EXIT_CODE, check_stdout_write, print_diagnostic};
use crate::i18n::{Language, catalog};
use crate::t;

/// Parses the process's arguments. On `--help`, `--version` or a usage error, it prints the message and exits.
pub fn parse_arguments() -> Cli {
    let language = find_language_argument().unwrap_or_else(Language::from_system_locale);
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    localize_command(command, language)
        .try_get_matches()
        .and_then(|matches| Cli::from_arg_matches(&matches))
        .unwrap_or_else(|error| print_clap_message_and_exit(&error, language))
}

/// Reads `--lang` without clap, which needs the localized help before it parses.
fn find_language_argument() -> Option<Language> {
    let arguments: Vec<_> = env::args_os().map(|argument| argument.to_string_lossy().into_owned()).collect();
    let tokens = arguments.iter().flat_map(|argument| argument.split('='));
    let language_name = tokens.skip_while(|&token| token != "--lang").nth(1)?;
    Language::from_str(language_name, true).ok()
}

fn print_clap_message_and_exit(error: &clap::Error, language: Language) -> ! {
    // `--help` and `--version` print to standard output, and `error.exit()` would ignore a write error.
    if !error.use_stderr() {
        if let Err(write_error) = check_stdout_write(error.print().and_then(|()| io::stdout().flush())) {
            print_diagnostic(&write_error.format_message().localize_string(language));
            process::exit(ERROR_EXIT_CODE.into());
        }
        process::exit(0);
    }
    // clap's message is always in English, so a localized summary precedes it.
    if language != Language::En {
        let catalog_key = match error.kind() {
            ErrorKind::UnknownArgument | ErrorKind::InvalidSubcommand => "usage.unknown",
            ErrorKind::MissingRequiredArgument => "usage.missing",
            _ => "usage.invalid",
        };
        let argument = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
        print_diagnostic(&t!(catalog_key, argument = argument).localize_string(language));
    }
    error.exit()
}

/// Sets the help of `command` and its subcommands from the catalog. The key of an argument is `help.COMMAND.ID`, or
/// else the shared `help.argument.ID`.
fn localize_command(command: Command, language: Language) -> Command {
    let command_key = format!("help.{}", command.get_name());
    let localize_message = |catalog_key: String| t!(catalog_key).localize_string(language);
    let localize_argument = |argument: Arg| {
        let specific_key = format!("{command_key}.{}", argument.get_id());
        let shared_key = format!("help.argument.{}", argument.get_id());
        let catalog_key = if catalog::contains_key(&specific_key) { specific_key } else { shared_key };
        argument.help(localize_message(catalog_key)).long_help(None)
    };
    command
        .about(localize_message(command_key.clone()))
        .long_about(None)
        .mut_args(localize_argument)
        .mut_subcommands(|subcommand| localize_command(subcommand, language))
}
