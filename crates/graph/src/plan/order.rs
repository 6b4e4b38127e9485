//! Topological sort by depth-first search. The stack is explicit, so a chain of any length is safe.

/// Items that depend on each other. Each is an input of the one before it, and the first is an input of the last.
#[derive(Debug, PartialEq)]
pub(super) struct Cycle {
    /// It is never empty.
    pub items: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unvisited,
    OnPath,
    Done,
}

/// The indices of `inputs` in their own order, except that each is preceded by its inputs.
pub(super) fn topological_order(inputs: &[Vec<usize>]) -> Result<Vec<usize>, Cycle> {
    let mut order = Vec::new();
    let mut states = vec![State::Unvisited; inputs.len()];
    let mut remaining_inputs: Vec<_> = inputs.iter().map(|inputs| inputs.iter().copied()).collect();
    let mut path = Vec::new();
    for start in 0..inputs.len() {
        if states[start] == State::Unvisited {
            states[start] = State::OnPath;
            path.push(start);
        }
        while let Some(&item) = path.last() {
            let Some(input) = remaining_inputs[item].next() else {
                states[item] = State::Done;
                order.push(item);
                path.pop();
                continue;
            };
            match states[input] {
                State::Done => {}
                State::Unvisited => {
                    states[input] = State::OnPath;
                    path.push(input);
                }
                State::OnPath => {
                    let items = path.into_iter().skip_while(|&earlier| earlier != input).collect();
                    return Err(Cycle { items });
                }
            }
        }
    }
    Ok(order)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_input_is_pulled_forward() {
        assert_eq!(topological_order(&[vec![], vec![3], vec![], vec![0]]), Ok(vec![0, 3, 1, 2]));
    }

    #[test]
    fn a_cycle_is_returned() {
        assert_eq!(topological_order(&[vec![1], vec![2], vec![1]]), Err(Cycle { items: vec![1, 2] }));
        assert_eq!(topological_order(&[vec![0]]), Err(Cycle { items: vec![0] }));
    }
}
