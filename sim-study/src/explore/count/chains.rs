//! All chains of some units, as a binary decision diagram (Bryant, 1986) of the states on the way to them.
//!
//! A state says which steps are done and what the chain has made of each cell. It does not hold the cores' copies: a
//! fill guesses whether its episode will be in the chain. While one that is has its unit *open*, other writes land and
//! are overwritten; at any other time a write must join the chain. Blocks that behave alike share their nodes, so the
//! diagram grows with the number of blocks and not with the number of their subsets.

use std::collections::{BTreeMap, HashMap};
use std::time::Instant;

use biodivine_lib_bdd::{Bdd, BddPartialValuation, BddPointer, BddVariable, BddVariableSet, op_function};
use itertools::Itertools;
use num_bigint::BigUint;
use rustc_hash::FxHashSet;

use super::Obstacle;

const MOST_VARIABLES: usize = 2000;
const MOST_CASES: usize = 1 << 13;

/// Holds no address and no byte, so that equal lines are solved once.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Problem {
    /// How many values each cell has, and whether it is observed.
    pub cells: Vec<(usize, bool)>,
    /// One block's after another's.
    pub steps: Vec<Step>,
    /// The steps in an order in which they could happen.
    pub sweep: Vec<usize>,
    /// Whether a write may be left out of the chain.
    pub allows_loss: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Step {
    pub after: Vec<usize>,
    pub parts: Vec<Part>,
}

/// What a step does to one unit.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Part {
    /// It begins an episode.
    Open { unit: usize },
    /// It gives `outputs` the values that `table` has for those of `inputs`, unless it is lost.
    Write { risk: Risk, inputs: Vec<usize>, outputs: Vec<usize>, table: BTreeMap<Vec<u32>, Vec<u32>> },
}

/// When a write can be lost.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Risk {
    /// Never, since its unit has no episodes.
    None,
    /// While another episode has its `unit` open. Its own began at the step `opener`.
    WhileOpen { unit: usize, opener: Option<usize> },
    /// Once any episode of its `stage` has joined the chain. Nothing orders the writes of a stage, so an episode needs
    /// only one step, and a lost write can be moved into it afterwards. That leaves far fewer states.
    InStage { stage: usize, is_episode: bool },
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Variable {
    Done(usize),
    Open(usize),
    /// The episode that this step began in this unit has it open.
    InChain(usize, usize),
    HasEpisode(usize),
    Bit(usize, u32),
}

/// Variables by their numbers, with values.
type Literals = Vec<(usize, bool)>;

/// One way for a step to happen.
#[derive(Clone, Default)]
struct Case {
    needs: Literals,
    sets: Literals,
    is_lost: bool,
}

/// The values of the cells; those that are not observed are 0.
pub(super) type Values = Vec<u32>;

pub(super) struct Chains {
    /// The variables of each cell, lowest bit first.
    cells: Vec<Vec<usize>>,
    done: Vec<usize>,
    cases: Vec<Vec<Case>>,
    successors: Vec<Vec<usize>>,
    sweep: Vec<usize>,
    is_observed: Vec<bool>,
    reached: Bdd,
    /// The final states with all but the observed variables false.
    outcomes: Bdd,
}

/// Each variable is followed by its value in the next state.
fn now(variable: usize) -> BddVariable {
    BddVariable::from_index(2 * variable)
}

fn next(variable: usize) -> BddVariable {
    BddVariable::from_index(2 * variable + 1)
}

fn bits(variables: &[usize], value: u32) -> impl Iterator<Item = (usize, bool)> {
    variables.iter().enumerate().map(move |(bit, &variable)| (variable, value >> bit & 1 == 1))
}

/// Numbers variables in the order in which steps need them, which keeps each block's together.
struct Encoder<'a> {
    problem: &'a Problem,
    numbers: BTreeMap<Variable, usize>,
}

impl Encoder<'_> {
    fn number(&mut self, variable: Variable) -> usize {
        let next = self.numbers.len();
        *self.numbers.entry(variable).or_insert(next)
    }

    fn cell(&mut self, cell: usize) -> Vec<usize> {
        let width = self.problem.cells[cell].0.next_power_of_two().trailing_zeros();
        (0..width).map(|bit| self.number(Variable::Bit(cell, bit))).collect()
    }

    fn cases(&mut self, step: usize, part: &Part) -> Vec<Case> {
        let (risk, inputs, outputs, table) = match part {
            Part::Write { risk, inputs, outputs, table } => (*risk, inputs, outputs, table),
            &Part::Open { unit } => {
                let both = [Variable::Open(unit), Variable::InChain(step, unit)].map(|it| self.number(it));
                let [needs, sets] = [false, true].map(|value| both.map(|it| (it, value)).into());
                let joins = Case { needs, sets, is_lost: false };
                return [joins].into_iter().chain(self.problem.allows_loss.then(Case::default)).collect();
            }
        };
        // What joining the chain needs and sets, and what being lost needs.
        let (needs, sets, to_be_lost) = match risk {
            Risk::None => (vec![], vec![], None),
            Risk::WhileOpen { unit, opener: None } => {
                let open = self.number(Variable::Open(unit));
                (vec![(open, false)], vec![], Some(vec![(open, true)]))
            }
            Risk::WhileOpen { unit, opener: Some(opener) } => {
                let [open, own] = [Variable::Open(unit), Variable::InChain(opener, unit)].map(|it| self.number(it));
                (
                    vec![(open, true), (own, true)],
                    vec![(open, false), (own, false)],
                    Some(vec![(open, true), (own, false)]),
                )
            }
            Risk::InStage { stage, is_episode } => {
                let has_episode = (self.number(Variable::HasEpisode(stage)), true);
                (vec![], Vec::from_iter(is_episode.then_some(has_episode)), Some(vec![has_episode]))
            }
        };
        let [inputs, outputs] = [inputs, outputs].map(|cells| Vec::from_iter(cells.iter().map(|&it| self.cell(it))));
        let holding = |cells: &[Vec<usize>], values: &[u32], more: &Literals| {
            cells.iter().zip(values).flat_map(|(cell, &value)| bits(cell, value)).chain(more.iter().copied()).collect()
        };
        let joins = table.iter().map(|(found, stored)| Case {
            needs: holding(&inputs, found, &needs),
            sets: holding(&outputs, stored, &sets),
            is_lost: false,
        });
        let lost =
            to_be_lost.filter(|_| self.problem.allows_loss).map(|needs| Case { needs, sets: vec![], is_lost: true });
        joins.chain(lost).collect()
    }

    /// The cases of a step, apart from the order that it needs.
    fn step(&mut self, index: usize) -> Result<Vec<Case>, Obstacle> {
        let done = self.number(Variable::Done(index));
        let mut all = vec![Case { needs: vec![(done, false)], sets: vec![(done, true)], is_lost: false }];
        for part in &self.problem.steps[index].parts {
            let own = self.cases(index, part);
            if all.len() * own.len() > MOST_CASES {
                return Err(Obstacle::TooLarge);
            }
            let both = |(one, other): (&Case, &Case)| Case {
                needs: [&one.needs[..], &other.needs].concat(),
                sets: [&one.sets[..], &other.sets].concat(),
                is_lost: other.is_lost,
            };
            all = all.iter().cartesian_product(&own).map(both).collect();
        }
        Ok(all)
    }
}

/// A step as a relation between a state and the next values of the variables that it can change.
struct Transition {
    relation: Bdd,
    changed: Vec<BddVariable>,
    renaming: HashMap<BddVariable, BddVariable>,
}

fn clause(set: &BddVariableSet, literals: impl Iterator<Item = (BddVariable, bool)>) -> Bdd {
    set.mk_conjunctive_clause(&BddPartialValuation::from_values_iter(literals))
}

impl Transition {
    fn new(set: &BddVariableSet, cases: &[Case], after: impl Iterator<Item = usize>) -> Self {
        let changed = Vec::from_iter(cases.iter().flat_map(|case| &case.sets).map(|it| it.0).sorted().dedup());
        let relation = |Case { needs, sets, .. }: &Case| {
            let own = needs.iter().map(|it| (now(it.0), it.1)).chain(sets.iter().map(|it| (next(it.0), it.1)));
            let kept = changed.iter().filter(|&&variable| sets.iter().all(|it| it.0 != variable));
            kept.fold(clause(set, own), |all, &it| all.and(&set.mk_var(now(it)).iff(&set.mk_var(next(it)))))
        };
        let any = cases.iter().map(relation).tree_reduce(|one, other| one.or(&other)).unwrap_or(set.mk_false());
        Self {
            relation: any.and(&clause(set, after.map(|done| (now(done), true)))),
            renaming: changed.iter().map(|&it| (next(it), now(it))).collect(),
            changed: changed.into_iter().map(now).collect(),
        }
    }

    fn image(&self, states: &Bdd) -> Bdd {
        let mut image = Bdd::binary_op_with_exists(states, &self.relation, op_function::and, &self.changed);
        // SAFETY: each variable moves to its neighbour, which has just been quantified away, so their order holds.
        unsafe { image.rename_variables(&self.renaming) };
        image
    }
}

impl Chains {
    /// Gives up after passing through `most_work` nodes.
    pub fn new(problem: &Problem, most_work: usize, deadline: Instant) -> Result<Self, Obstacle> {
        let (mut encoder, steps) = (Encoder { problem, numbers: BTreeMap::new() }, 0..problem.steps.len());
        let cases: Vec<_> = steps.clone().map(|step| encoder.step(step)).try_collect()?;
        let done = Vec::from_iter(steps.clone().map(|step| encoder.number(Variable::Done(step))));
        let cells = Vec::from_iter((0..problem.cells.len()).map(|cell| encoder.cell(cell)));
        let count = Some(encoder.numbers.len()).filter(|&it| it <= MOST_VARIABLES).ok_or(Obstacle::TooLarge)?;
        let set = BddVariableSet::new_anonymous(2 * count as u16);
        let transition =
            |&step: &usize| Transition::new(&set, &cases[step], problem.steps[step].after.iter().map(|&it| done[it]));
        let transitions = Vec::from_iter(problem.sweep.iter().map(transition));

        let (mut reached, mut work) = (clause(&set, (0..count).map(|it| (now(it), false))), 0);
        let (mut unchanged, mut turns) = (0, transitions.iter().cycle());
        while let Some(transition) = turns.next().filter(|_| unchanged < transitions.len()) {
            let more = reached.or(&transition.image(&reached));
            // Only the reduced diagram is canonical, and not the order of its nodes.
            let is_same = more.size() == reached.size() && more.and_not(&reached).is_false();
            (unchanged, work) =
                (if is_same { unchanged + 1 } else { 0 }, work + more.size() + transition.relation.size());
            reached = more;
            if work > most_work || Instant::now() > deadline {
                return Err(Obstacle::TooLarge);
            }
        }

        let mut is_observed = vec![false; count];
        cells.iter().zip(&problem.cells).for_each(|(bits, cell)| bits.iter().for_each(|&it| is_observed[it] = cell.1));
        let hidden = (0..count).filter(|&it| !is_observed[it]).map(now);
        let ended = reached.and(&clause(&set, done.iter().map(|&it| (now(it), true))));
        let unused = clause(&set, hidden.clone().chain((0..count).map(next)).map(|it| (it, false)));
        let outcomes = ended.exists(&Vec::from_iter(hidden)).and(&unused);
        let mut successors = vec![Vec::new(); steps.len()];
        steps.for_each(|step| problem.steps[step].after.iter().for_each(|&it| successors[it].push(step)));
        Ok(Self { cells, done, cases, successors, sweep: problem.sweep.clone(), is_observed, reached, outcomes })
    }

    pub fn nodes(&self) -> u64 {
        self.reached.size() as u64
    }

    pub fn count(&self) -> BigUint {
        self.outcomes.exact_cardinality()
    }

    /// Every outcome.
    pub fn all(&self) -> impl Iterator<Item = Values> {
        self.outcomes.sat_valuations().map(|state| self.values(|variable| state.value(now(variable))))
    }

    /// An outcome in which some cells have the `given` values. It follows `prefer` wherever it has a choice.
    pub fn pick(&self, given: &[(usize, u32)], prefer: impl FnMut() -> bool) -> Option<Values> {
        let mut state = Vec::from_iter(std::iter::repeat_with(prefer).take(self.is_observed.len()));
        let mut is_free = vec![true; state.len()];
        for (variable, value) in given.iter().flat_map(|&(cell, value)| bits(&self.cells[cell], value)) {
            (state[variable], is_free[variable]) = (value, false);
        }
        complete(&self.outcomes, &mut state, &|variable| is_free[variable]).then(|| self.values(|it| state[it]))
    }

    fn values(&self, value_of: impl Fn(usize) -> bool) -> Values {
        self.cells.iter().map(|cell| cell.iter().rfold(0, |all, &bit| 2 * all + u32::from(value_of(bit)))).collect()
    }

    /// An order of the steps that ends in `outcome`, each with whether its write is lost. It walks back through the
    /// states that were reached.
    pub fn order(&self, outcome: &Values) -> Option<Vec<(usize, bool)>> {
        let mut state = vec![false; self.is_observed.len()];
        self.cells.iter().zip(outcome).flat_map(|(cell, &value)| bits(cell, value)).for_each(|it| state[it.0] = it.1);
        self.done.iter().for_each(|&done| state[done] = true);
        let is_free = |variable: usize| !self.is_observed[variable] && !self.done.contains(&variable);
        complete(&self.reached, &mut state, &is_free).then_some(())?;
        let (mut left, mut order) = (self.sweep.clone(), Vec::new());
        while !left.is_empty() {
            let is_last = |step: usize| self.successors[step].iter().all(|&later| !state[self.done[later]]);
            let undo = |(place, &step): (usize, &usize)| {
                self.cases[step].iter().find_map(|case| Some((place, case.is_lost, self.before(case, &state)?)))
            };
            let (place, is_lost, earlier) = left.iter().enumerate().rev().filter(|it| is_last(*it.1)).find_map(undo)?;
            state = earlier;
            order.push((left.remove(place), is_lost));
        }
        order.reverse();
        Some(order)
    }

    /// A state that was reached, and from which `case` leads to `state`.
    fn before(&self, Case { needs, sets, .. }: &Case, state: &[bool]) -> Option<Vec<bool>> {
        let names = |literals: &Literals, variable: usize| literals.iter().any(|it| it.0 == variable);
        let fits = sets.iter().all(|it| state[it.0] == it.1)
            && needs.iter().all(|it| state[it.0] == it.1 || names(sets, it.0));
        let mut earlier = fits.then(|| state.to_vec())?;
        needs.iter().for_each(|it| earlier[it.0] = it.1);
        complete(&self.reached, &mut earlier, &|it| names(sets, it) && !names(needs, it)).then_some(earlier)
    }
}

/// Changes the free variables of `state` so that it is in `set`, if that can be done.
fn complete(set: &Bdd, state: &mut [bool], is_free: &dyn Fn(usize) -> bool) -> bool {
    fn descend(
        set: &Bdd,
        node: BddPointer,
        state: &mut [bool],
        is_free: &dyn Fn(usize) -> bool,
        dead_ends: &mut FxHashSet<BddPointer>,
    ) -> bool {
        if node.is_terminal() {
            return node.is_one();
        }
        let (variable, is_next) = (set.var_of(node).to_index() / 2, set.var_of(node).to_index() % 2 == 1);
        let child = |value| if value { set.high_link_of(node) } else { set.low_link_of(node) };
        let value = state[variable] && !is_next;
        if is_next || !is_free(variable) {
            return descend(set, child(value), state, is_free, dead_ends);
        } else if !dead_ends.insert(node) {
            return false;
        }
        let found = [value, !value].into_iter().find(|&it| descend(set, child(it), state, is_free, dead_ends));
        found.map(|value| state[variable] = value).is_some()
    }
    descend(set, set.root_pointer(), state, is_free, &mut FxHashSet::default())
}
