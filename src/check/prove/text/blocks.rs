//! Walks the statements of one stage through their blocks, and makes a check of each.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::flow::{Call, Flow, Statement};
use super::names::{Declared, Kind, Lookup, Names, precision_id};
use super::part::{Check, Draft, Part};
use super::preprocess::bytes_of;
use super::reach::{Size, subscripts};
use super::roles::{Role, has, has_any, may_be_of_an_extension, may_be_unsized, roles_of};
use super::statements::Cut;
use super::{Branches, Id, Word, id_of, last};
use crate::base::stage::Stage;
use crate::check::prove::logic::{Formula, Logic};

/// What linking looks at in a stage.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    /// The uniforms, varyings and blocks of this name.
    Declared(Id),
    /// Those of them that are inputs.
    Input(Id),
    /// Whether that name is used.
    Used(Id),
    /// The statements that set the precision, or the layout, of declarations that do not say.
    Defaults,
    /// Declarations that have to agree with others of any name: outputs, and what has a `layout` or is `invariant`.
    Placed,
    Invariant,
}

#[derive(Default)]
pub struct Walked {
    pub checks: Vec<Check>,
    pub topics: BTreeMap<Topic, Vec<Check>>,
    /// When each attribute is there, and how many locations it takes.
    pub attributes: Vec<(Formula, usize)>,
}

struct Block<'w> {
    /// The words up to its `{`. The shader's outermost block has none.
    head: &'w [Word<'w>],
    /// The check of its head, which is whole once the block is.
    draft: Draft,
    signature: Rc<Part>,
    reach: usize,
    /// Its index among the structs, if it is the body of a struct or a uniform block.
    fields: Option<usize>,
    function: Option<Id>,
    /// When a function has a `return`, or a struct a field.
    is_filled: Formula,
    /// The indices of the statements that stand directly in it.
    children: Vec<usize>,
}

struct Walker<'w> {
    stage: Stage,
    branches: &'w Branches,
    switches: &'w [Rc<Part>],
    logic: &'w mut Logic,
    names: Names,
    blocks: Vec<Block<'w>>,
    /// The struct that has just ended, whose variables follow.
    ended: Option<Block<'w>>,
    statements: Vec<Statement<'w>>,
    uses: BTreeMap<Id, [Formula; 2]>,
    calls: Vec<Call>,
    prototypes: Vec<Id>,
    out: Walked,
}

pub fn walk(cut: &Cut, stage: Stage, branches: &Branches, switches: &[Rc<Part>], logic: &mut Logic) -> Walked {
    let draft = Draft::new("shader", Formula::TRUE);
    let shader = Block::new(&[], draft.clone(), draft.finish());
    let (names, statements, uses, calls, prototypes, out) = Default::default();
    let blocks = vec![shader];
    let ended = None;
    let mut walker =
        Walker { stage, branches, switches, logic, names, blocks, ended, statements, uses, calls, prototypes, out };
    for statement in &cut.statements {
        walker.statement(&cut.words[statement.clone()]);
    }
    let flow = Flow { stage, branches, statements: &walker.statements };
    walker.out.checks.extend(flow.loop_variables());
    for &name in &walker.prototypes {
        walker.out.checks.push(flow.prototype(name, &walker.names, &walker.calls));
    }
    walker.finish()
}

impl<'w> Block<'w> {
    fn new(head: &'w [Word<'w>], draft: Draft, signature: Rc<Part>) -> Block<'w> {
        let (is_filled, children) = (Formula::FALSE, Vec::new());
        Block { head, draft, signature, reach: 0, fields: None, function: None, is_filled, children }
    }

    fn is_loop_or_switch(&self) -> bool {
        has_any(self.head, &["for", "while", "do", "switch"])
    }
}

impl<'w> Walker<'w> {
    fn statement(&mut self, words: &'w [Word<'w>]) {
        let ended = self.ended.take();
        let end = words[words.len() - 1].text;
        if end == "}" && words.len() == 1 && ended.is_none() {
            return self.close();
        }
        let is_global = self.blocks.len() == 1;
        let qualified = ended.as_ref().map_or(words, |ended| ended.head);
        let is_interface = is_global && is_interface(qualified);
        let roles = roles_of(words, self.branches, ended.is_some());
        let structs = ended.iter().flat_map(|ended| ended.fields).collect();
        let mut found = self.names.look_up((words, &roles), structs, is_interface, self.branches, self.logic);
        if let Some(ended) = &ended {
            found.whole.need(&ended.signature);
            found.signature.need(&ended.signature);
        }
        self.add_surroundings(words, &roles, &mut found.whole);
        let check = self.check(found.whole.clone().finish(), words, found.reach);
        self.note_uses(&found, &check.part);

        // A constant's value matters to its users, as does that of an array which has its length from it. All of a
        // uniform's or a varying's type matters to the other stage.
        let is_seen_whole = is_interface || has(qualified, "const") || may_be_unsized(words, self.branches);
        let signature = if is_seen_whole { check.part.clone() } else { found.signature.clone().finish() };
        let index = self.statements.len();
        self.statements.push(Statement { words, part: check.part.clone(), end: index + 1 });
        self.block().children.push(index);
        if is_global {
            self.note_topics((words, &roles), qualified, &check);
        }
        if let Some(ended) = ended.filter(|_| is_interface) {
            // Whether a uniform block has an instance name is part of the block.
            self.note_topics((ended.head, &roles_of(ended.head, self.branches, false)), qualified, &check);
        }
        if end == "{" {
            self.open((words, &roles), found, signature, is_interface);
        } else {
            self.declare((words, &roles), &found.structs, &signature, is_interface);
            self.out.checks.push(check);
        }
        if end == "}" {
            self.close();
        }
    }

    /// Adds what a statement rests on besides the names that it uses.
    fn add_surroundings(&mut self, words: &[Word], roles: &[Role], whole: &mut Draft) {
        let (depth, fields) = (self.blocks.len() - 1, self.block().fields);
        whole.spell((depth == 0, fields.is_some()));
        for (word, _) in words.iter().zip(roles).filter(|(_, role)| role.declares && !role.is_in_parentheses) {
            let earlier_fields = fields.iter().flat_map(|&index| &self.names.structs[index]);
            earlier_fields.filter(|(name, _)| *name == word.id).for_each(|(_, field)| whole.need(&field.part));
            let is_block_member = fields.is_some() && is_interface(self.blocks[depth].head);
            let is_beside = |earlier: &&Declared| earlier.depth == depth || is_block_member;
            self.names.all(word.id).iter().filter(is_beside).for_each(|earlier| whole.need(&earlier.part));
            // A built-in array has to get its size before its first use.
            self.uses
                .get(&word.id)
                .into_iter()
                .filter(|_| word.text.starts_with("gl_"))
                .flatten()
                .for_each(|&used| whole.condition(used));
        }
        if words.iter().any(|word| may_be_of_an_extension(word.text)) {
            self.switches.iter().for_each(|switch| whole.need(switch));
        }
        for word in words {
            match word.text {
                "return" | "break" | "continue" | "case" | "default" => self.add_jump(word, whole),
                "else" | "while" => {
                    for earlier in self.blocks[depth].children.iter().rev().map(|&index| &self.statements[index]) {
                        whole.need(&earlier.part);
                        if self.branches.implies(word.branch, last(earlier.words).branch) {
                            break;
                        }
                    }
                }
                _ => {}
            }
        }
    }

    /// A jump rests on the function and the loops around it, and they rest on it.
    fn add_jump(&mut self, jump: &Word, whole: &mut Draft) {
        let presence = self.branches.presence(jump.branch);
        for block in &mut self.blocks {
            if block.function.is_some() && jump.text == "return" {
                whole.need(&block.signature);
                block.is_filled = self.logic.or(block.is_filled, presence);
            } else if block.is_loop_or_switch() {
                whole.need(&block.signature);
                block.draft.spell(jump.id);
                block.draft.condition(presence);
            }
        }
    }

    fn note_uses(&mut self, found: &Lookup, part: &Rc<Part>) {
        for (name, uses) in &found.uses {
            let so_far = self.uses.entry(*name).or_insert([Formula::FALSE; 2]);
            *so_far = [0, 1].map(|index| self.logic.or(so_far[index], uses[index]));
        }
        let caller = self.blocks.get(1).and_then(|block| block.function);
        self.calls.extend(found.calls.iter().map(|&callee| Call { caller, callee, statement: part.clone() }));
    }

    /// `qualified` are the words that hold a global statement's qualifiers.
    fn note_topics(&mut self, (words, roles): (&[Word], &[Role]), qualified: &[Word], check: &Check) {
        let outside = || qualified.iter().take_while(|word| word.text != "(" || has(qualified, "layout"));
        let says = |texts: &[&str]| outside().any(|word| texts.contains(&word.text));
        let is_input = says(&["in", if self.stage == Stage::Vertex { "attribute" } else { "varying" }]);
        let mut topics = Vec::new();
        for (word, _) in words.iter().zip(roles).filter(|(_, role)| role.declares && is_interface(qualified)) {
            topics.push(Topic::Declared(word.id));
            topics.extend(is_input.then_some(Topic::Input(word.id)));
            topics.extend(word.text.starts_with("gl_").then_some(Topic::Placed));
            if is_input && self.stage == Stage::Vertex {
                let columns = words.iter().find_map(|word| word.text.strip_prefix("mat")?.get(..1)?.parse().ok());
                self.out.attributes.push((self.branches.presence(word.branch), columns.unwrap_or(1)));
            }
        }
        if says(&["layout"]) || (self.stage == Stage::Fragment && says(&["out"])) {
            topics.push(Topic::Placed);
        }
        topics.extend(says(&["invariant"]).then_some(Topic::Invariant));
        let sets_precision = has(words, "precision") && has_any(words, &["float", "int"]);
        let sets_layout = has_any(words, &["row_major", "column_major"]);
        topics.extend((sets_precision || sets_layout).then_some(Topic::Defaults));
        for topic in topics {
            self.out.topics.entry(topic).or_default().push(check.clone());
        }
    }

    /// Declares the names of a statement outside its parentheses.
    fn declare(&mut self, (words, roles): (&[Word], &[Role]), structs: &[usize], part: &Rc<Part>, is_interface: bool) {
        let depth = self.blocks.len() - 1;
        if has(words, "precision") {
            for word in words {
                let declared = self.declared(word, part, depth, Kind::Variable);
                self.names.declare(precision_id(word.text), declared);
            }
            return;
        }
        // In `if ( a ) float b;`, the name is gone at once.
        let is_bare = !has_any(words, &["if", "else", "for", "while", "do"]);
        for (index, (word, role)) in words.iter().zip(roles).enumerate() {
            if !role.declares || role.is_in_parentheses {
                continue;
            }
            let kind = self.kind_of(words, index, is_interface, structs);
            let size = match kind {
                Kind::Constant if !has(words, "[") => self.names.size(&words[index + 1..], self.branches),
                _ => self.length(words),
            };
            let hides = role.is_sure && is_bare && kind != Kind::Function;
            let declared =
                Declared { hides, structs: structs.to_vec(), size, ..self.declared(word, part, depth, kind) };
            if kind == Kind::Function && last(words).text == ";" {
                self.prototypes.push(word.id);
            }
            match self.blocks[depth].fields {
                Some(fields) => self.declare_field(word, fields, declared),
                None => self.names.declare(word.id, declared),
            }
        }
    }

    fn declare_field(&mut self, name: &Word, fields: usize, declared: Declared) {
        let block = self.blocks.last_mut().expect("a field is in a block");
        block.is_filled = self.logic.or(block.is_filled, declared.part.presence);
        if is_interface(block.head) && !has(block.head, "struct") {
            let check = Check::new(declared.part.clone(), Vec::new());
            self.out.topics.entry(Topic::Declared(name.id)).or_default().push(check);
            self.names.declare(name.id, Declared { depth: 0, hides: false, kind: Kind::Interface, ..declared.clone() });
        }
        self.names.structs[fields].push((name.id, declared));
    }

    fn kind_of(&self, words: &[Word], index: usize, is_interface: bool, structs: &[usize]) -> Kind {
        let is_weighty =
            || !structs.is_empty() || words.iter().any(|word| word.text == "[" || word.text.contains("sampler"));
        if is_interface {
            Kind::Interface
        } else if last(words).text == "{" && has(words, "struct") {
            Kind::Struct
        } else if has(&words[index..], "(") && !has(words, "=") {
            Kind::Function
        } else if has(words, "const") {
            Kind::Constant
        } else if self.blocks[self.blocks.len() - 1].fields.is_some() && is_weighty() {
            Kind::WeightyField
        } else {
            Kind::Variable
        }
    }

    fn length(&self, words: &[Word]) -> Size {
        let typed = &words[..words.iter().position(|word| word.text == "=").unwrap_or(words.len())];
        let mut length = Size::default();
        for (_, inside) in subscripts(typed) {
            let size = self.names.size(inside, self.branches);
            // In `float[] a = float[]( 1.0, 2.0 )`, the commas tell the length.
            let listed = if inside.is_empty() { 1 + words.iter().filter(|word| word.text == ",").count() } else { 0 };
            length.fixed = length.fixed.max(size.fixed).max(listed);
            length.is_counted |= size.is_counted;
        }
        length
    }

    fn declared(&self, name: &Word, part: &Rc<Part>, depth: usize, kind: Kind) -> Declared {
        let (part, branch) = (part.clone(), name.branch);
        Declared { part, branch, depth, hides: false, kind, structs: Vec::new(), size: Size::default() }
    }

    fn open(
        &mut self,
        (words, roles): (&'w [Word<'w>], &[Role]),
        mut found: Lookup,
        signature: Rc<Part>,
        is_interface: bool,
    ) {
        let is_global = self.blocks.len() == 1;
        let mut block = Block { reach: found.reach, ..Block::new(words, found.whole, signature.clone()) };
        if is_interface || has(words, "struct") {
            block.fields = Some(self.names.structs.len());
            found.structs.push(self.names.structs.len());
            self.names.structs.push(Vec::new());
        } else if is_global {
            block.function = words.iter().zip(roles).find(|(_, role)| role.declares).map(|(name, _)| name.id);
        }
        self.declare((words, roles), &found.structs, &signature, is_interface && !has(words, "struct"));
        self.blocks.push(block);
        for (word, role) in words.iter().zip(roles).filter(|(_, role)| role.declares && role.is_in_parentheses) {
            let declared = self.declared(word, &signature, self.blocks.len() - 1, Kind::Variable);
            let (structs, size) = (found.structs.clone(), self.length(words));
            self.names.declare(word.id, Declared { hides: role.is_sure, structs, size, ..declared });
        }
    }

    fn close(&mut self) {
        let mut block = self.blocks.pop().expect("the brackets match");
        self.names.leave(self.blocks.len() - 1);
        let head = *self.block().children.last().expect("a block has a head");
        self.statements[head].end = self.statements.len();
        block.draft.condition(block.is_filled);
        if has(block.head, "switch") {
            block.children.iter().for_each(|&child| block.draft.need(&self.statements[child].part));
            let statements = block.children.iter().map(|&child| self.statements[child].words);
            block.reach = block.reach.max(self.names.label_reach(statements, self.branches));
        }
        let flow = Flow { stage: self.stage, branches: self.branches, statements: &self.statements };
        self.out.checks.extend(flow.sequences(&block.children));
        if let Some(fields) = block.fields.filter(|_| is_interface(block.head)) {
            self.names.structs[fields].iter().for_each(|(_, field)| block.draft.need(&field.part));
            let check = self.check(block.draft.clone().finish(), block.head, 0);
            self.note_topics((block.head, &roles_of(block.head, self.branches, false)), block.head, &check);
        }
        self.out.checks.push(self.check(block.draft.clone().finish(), block.head, block.reach));
        if block.fields.is_some() {
            self.ended = Some(block);
        }
    }

    fn finish(mut self) -> Walked {
        let mut main = Draft::new("main", Formula::TRUE);
        self.names.all(id_of("main")).iter().for_each(|declared| main.need(&declared.part));
        self.out.checks.push(Check::new(main.finish(), vec![(self.stage, 0..0)]));
        for (name, uses) in self.uses {
            let mut draft = Draft::new("used", Formula::TRUE);
            uses.into_iter().for_each(|used| draft.condition(used));
            self.out.topics.insert(Topic::Used(name), vec![Check::new(draft.finish(), Vec::new())]);
        }
        self.out
    }

    fn check(&self, part: Rc<Part>, words: &[Word], reach: usize) -> Check {
        let is_users = words.iter().any(|word| word.is_users);
        Check { is_users, reach, ..Check::new(part, vec![(self.stage, bytes_of(words))]) }
    }

    fn block(&mut self) -> &mut Block<'w> {
        self.blocks.last_mut().expect("the outermost block never ends")
    }
}

/// Whether a global statement has a qualifier that shows it to the other stage or to the outside.
fn is_interface(words: &[Word]) -> bool {
    let mut depth = 0;
    words.iter().any(|word| {
        depth += i32::from(word.text == "(") - i32::from(word.text == ")");
        depth == 0 && matches!(word.text, "uniform" | "attribute" | "varying" | "in" | "out" | "invariant")
    })
}
