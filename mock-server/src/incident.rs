//! What goes wrong inside the service, told as a Java service would log it.

#[derive(Debug)]
pub(crate) struct Incident {
    pub(crate) level: &'static str,
    pub(crate) logger: &'static str,
    pub(crate) message: &'static str,
    pub(crate) stack_trace: &'static [&'static str],
}

impl Incident {
    pub(crate) const fn unhandled(message: &'static str, stack_trace: &'static [&'static str]) -> Self {
        Self { level: "ERROR", logger: "com.example.shop.web.ErrorHandler", message, stack_trace }
    }
}

pub(crate) const NULL_COUPON: Incident = Incident::unhandled(
    "Unhandled NullPointerException while loading the order",
    &[
        "java.lang.NullPointerException: Cannot invoke \"Coupon.rate()\" because \"order.coupon\" is null",
        "\tat com.example.shop.pricing.PriceCalculator.discount(PriceCalculator.java:87)",
        "\tat com.example.shop.pricing.PriceCalculator.total(PriceCalculator.java:52)",
        "\tat com.example.shop.order.OrderService.detail(OrderService.java:142)",
        "\tat com.example.shop.web.OrderController.queryOrderDetail(OrderController.java:61)",
        "\tat org.springframework.web.servlet.DispatcherServlet.doDispatch(DispatcherServlet.java:1089)",
        "\tat java.base/java.lang.Thread.run(Thread.java:1583)",
    ],
);

pub(crate) const DATABASE_DOWN: Incident = Incident::unhandled(
    "Failed to obtain JDBC Connection",
    &[
        "org.springframework.jdbc.CannotGetJdbcConnectionException: Failed to obtain JDBC Connection",
        "\tat org.springframework.jdbc.datasource.DataSourceUtils.getConnection(DataSourceUtils.java:84)",
        "\tat com.example.shop.order.OrderRepository.findById(OrderRepository.java:38)",
        "\tat com.example.shop.order.OrderService.detail(OrderService.java:137)",
        "\tat com.example.shop.web.OrderController.queryOrderDetail(OrderController.java:61)",
        "Caused by: org.postgresql.util.PSQLException: Connection to db.example.com:5432 refused.",
        "\tat org.postgresql.core.v3.ConnectionFactoryImpl.openConnectionImpl(ConnectionFactoryImpl.java:352)",
        "\t... 4 more",
        "Caused by: java.net.ConnectException: Connection refused",
        "\tat java.base/sun.nio.ch.Net.pollConnect(Native Method)",
        "\t... 5 more",
    ],
);

pub(crate) const UPSTREAM_TIMEOUT: Incident = Incident::unhandled(
    "The call to the payment service failed",
    &[
        "java.net.SocketTimeoutException: Read timed out",
        "\tat java.base/sun.nio.ch.NioSocketImpl.timedRead(NioSocketImpl.java:278)",
        "\tat com.example.shop.payment.PaymentClient.status(PaymentClient.java:44)",
        "\tat com.example.shop.order.OrderService.detail(OrderService.java:145)",
        "\tat com.example.shop.web.OrderController.queryOrderDetail(OrderController.java:61)",
    ],
);

pub(crate) const LOCK_WAIT: Incident = Incident {
    level: "WARN",
    logger: "com.example.shop.order.OrderRepository",
    message: "Slow query: waiting for a lock on table orders",
    stack_trace: &[],
};
