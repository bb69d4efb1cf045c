//! The demo: five order tasks against the mock, which runs in this process.

use agent_core::{TaskOptions, Tester, Verdict};
use mock_server::{Mock, Options};

use crate::args::{Language, OutputFormat};
use crate::context::{Context, Failure};
use crate::output;

const ORDERS: [(&str, Verdict); 5] = [
    ("ORDER1001", Verdict::Pass),
    ("ORDER1002", Verdict::Fail),
    ("NOT_FOUND", Verdict::Error),
    ("SERVER_ERROR", Verdict::Error),
    ("SLOW", Verdict::Error),
];

fn is_chinese(context: &Context) -> bool {
    let locale = ["LC_ALL", "LANG"].iter().find_map(|name| std::env::var(name).ok().filter(|value| !value.is_empty()));
    context
        .shared
        .lang
        .map_or_else(|| locale.is_some_and(|locale| locale.starts_with("zh")), |lang| matches!(lang, Language::Zh))
}

fn task(order: &str, context: &Context) -> String {
    if is_chinese(context) {
        format!("请测试订单 {order}：金额为 199，状态为 paid")
    } else {
        format!("Test order {order}: the amount is 199 and the status is paid")
    }
}

/// What is tested when there is a base URL and no task.
pub(crate) fn first_task(context: &Context) -> String {
    task(ORDERS[0].0, context)
}

pub(crate) async fn run(options: &TaskOptions, context: &Context) -> Result<u8, Failure> {
    let mock = Mock::start(Options::default())
        .await
        .map_err(|error| Failure::usage(format!("cannot start the mock: {error}")))?;
    let mut settings = context.settings();
    settings.base_url = Some(mock.url());
    let tester = context.watched(Tester::open(settings).await?);
    let chinese = is_chinese(context);
    output::notice(&if chinese {
        format!("演示：对内置 mock（{}）运行五个任务。其中四个是故意出错的；最后一个要等三次超时。\n", mock.url())
    } else {
        format!(
            "Demo: five tasks against the built-in mock at {}. Four are meant to go wrong; the last waits out three timeouts.\n",
            mock.url()
        )
    });

    let tasks = ORDERS.map(|(order, _)| task(order, context));
    let report = tester.run_each(&tasks.each_ref().map(String::as_str), options).await?;
    let code = output::report(&report, context)?;
    let verdicts = report.verdicts();
    let right = ORDERS.iter().zip(&verdicts).filter(|((_, expected), verdict)| expected == *verdict).count();
    let (planner, all) = (report.planner().unwrap_or_default(), ORDERS.len());
    // With JSON, stdout holds the report alone.
    let say = if context.shared.format == OutputFormat::Text { output::print } else { output::notice };
    say(&if chinese {
        format!(
            "\n演示结束：{all} 个任务中有 {right} 个的结果与预期一致。规划器：{planner}。\n下一步：test-agent init --base-url URL，然后 test-agent run \"…\""
        )
    } else {
        format!(
            "\nDemo: {right} of {all} tasks ended as they should. Planner: {planner}.\nNext: test-agent init --base-url URL, then test-agent run \"…\""
        )
    });
    Ok(if right == all { 0 } else { code.max(1) })
}
