#![no_main]

shadergraft_fuzz::target!(condition);
