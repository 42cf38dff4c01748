#![no_main]

shadergraft_fuzz::target!(fix);
